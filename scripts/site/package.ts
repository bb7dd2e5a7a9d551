// What the npm package adds to the widget's files: ES modules, their types, and their Node build with the commands.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';

import { bundle } from './bundles.ts';
import { DIST, ROOT, WWW } from './paths.ts';
import { SHIPPED_MODULE, shippedSource, withoutDefaultWasm } from './shipped.ts';

const FOLDER = join(DIST, 'module');
const ENTRIES = Object.fromEntries(['api', 'widget', 'lab'].map((name) => [name, join(WWW, name, 'index.ts')]));
const SHIPPED_BESIDE = { external: [SHIPPED_MODULE], output: { paths: { [SHIPPED_MODULE]: './shipped.js' } } };

async function buildModules(): Promise<void> {
  await bundle({
    publicDir: false,
    build: {
      outDir: FOLDER,
      lib: { entry: ENTRIES, formats: ['es'] },
      rolldownOptions: SHIPPED_BESIDE,
    },
  });
  // Kept from our own bundler, which would inline the files, so that the user's finds these URLs and copies them.
  const source = shippedSource(({ path }) => `new URL(${JSON.stringify(`../${path}`)}, import.meta.url)`);
  writeFileSync(join(FOLDER, 'shipped.js'), source);
}

function buildTypes(): void {
  const compiler = fileURLToPath(new URL('bin/tsc', import.meta.resolve('@typescript/native/package.json')));
  const project = ['--project', join(WWW, 'tsconfig.package.json'), '--outDir', join(FOLDER, 'types')];
  execFileSync(process.execPath, [compiler, ...project], { stdio: 'inherit' });
}

const inNode = (file: string): string => join(ROOT, 'node', file);

const nodePlatform: Plugin = {
  name: 'conjoin:node-platform',
  enforce: 'pre',
  resolveId: (source) => (/^\.\.?\/(engine\/)?platform\.ts$/.test(source) ? inNode('platform.ts') : undefined),
};

/** The API, its worker and the commands. They find each other, and the files, from the one folder. */
async function buildForNode(): Promise<void> {
  const input = {
    node: join(WWW, 'api', 'index.ts'),
    'node-worker': inNode('worker.ts'),
    conjoin: inNode('conjoin.ts'),
    'conjoin-page': inNode('conjoin-page.ts'),
  };
  const output = { ...SHIPPED_BESIDE.output, chunkFileNames: 'node-[name]-[hash].js' };
  await bundle({
    publicDir: false,
    plugins: [withoutDefaultWasm(), nodePlatform],
    build: { outDir: FOLDER, ssr: true, rolldownOptions: { ...SHIPPED_BESIDE, input, output } },
  });
}

export async function buildPackage(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  await buildModules();
  buildTypes();
  await buildForNode();
}
