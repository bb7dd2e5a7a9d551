// The wasm modules and the models that go with every build, and the module through which the code finds them.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

import { ROOT } from './paths.ts';

export const SHIPPED_MODULE = 'virtual:shipped';

export interface ShippedFile {
  name: string;
  /** Inside dist/. */
  path: string;
  bytes: Buffer;
}

export const shortHash = (bytes: Uint8Array | string): string =>
  createHash('sha256').update(bytes).digest('hex').slice(0, 12);

export const modules: ShippedFile[] = ['cpu', 'cpu-plain', 'webgpu'].map((name) => ({
  name,
  path: `conjoin-${name}.wasm`,
  bytes: readFileSync(join(ROOT, 'pkg', name, 'conjoin_bg.wasm')),
}));

/** A teacher is kept only to distil from. */
const weightsIn = (folder: string): ShippedFile[] =>
  readdirSync(join(ROOT, folder))
    .filter((file) => file.endsWith('.safetensors') && !file.endsWith('-teacher.safetensors'))
    .map((file) => ({
      name: file.replace(/\.safetensors$/, ''),
      path: `${folder}/${file}`,
      bytes: readFileSync(join(ROOT, folder, file)),
    }));

const [models, adapters] = [weightsIn('models'), weightsIn('models/adapters')];

export const shippedFiles = [...modules, ...models, ...adapters];

/** The query keeps a cache from pairing a new script with an old file. */
export const versionedPath = ({ path, bytes }: ShippedFile): string => `${path}?v=${shortHash(bytes)}`;

/** `locate` gives the code of an expression for a file's URL. */
export function shippedSource(locate: (file: ShippedFile) => string): string {
  const entry = (file: ShippedFile): string =>
    `  ${JSON.stringify(file.name)}: { path: ${JSON.stringify(file.path)}, size: ${file.bytes.length}, url: () => ${locate(file)}.href },\n`;
  const table = (files: ShippedFile[]): string => `{\n${files.map(entry).join('')}}`;
  const tables = Object.entries({ modules, models, adapters });
  return tables.map(([name, files]) => `export const ${name} = ${table(files)};\n`).join('');
}

/** Finds the files in `folder`, from the URL that the code `anchor` gives when the script starts. */
export function shippedPlugin(anchor: string, folder: string): Plugin {
  const id = `\0${SHIPPED_MODULE}`;
  const locate = (file: ShippedFile): string => `new URL(${JSON.stringify(folder + versionedPath(file))}, anchor)`;
  return {
    name: 'conjoin:shipped',
    resolveId: (source) => (source === SHIPPED_MODULE ? id : undefined),
    load: (wanted) => (wanted === id ? `const anchor = ${anchor};\n${shippedSource(locate)}` : undefined),
  };
}

/** wasm-bindgen's glue names its wasm file as a default, which Vite would bundle. We always hand over the bytes. */
export const withoutDefaultWasm = (): Plugin => ({
  name: 'conjoin:without-default-wasm',
  enforce: 'pre',
  transform: {
    filter: { id: /\/pkg\/(cpu|webgpu)\/conjoin\.js$/ },
    handler: (code) => code.replace("new URL('conjoin_bg.wasm', import.meta.url)", 'undefined'),
  },
});
