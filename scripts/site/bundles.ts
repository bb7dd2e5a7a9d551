import { join } from 'node:path';
import { build, type InlineConfig, mergeConfig, type Plugin, type Rolldown } from 'vite';

import { base } from '../../vite.config.ts';
import { WWW } from './paths.ts';
import { shippedPlugin } from './shipped.ts';

export type Output = Rolldown.OutputAsset | Rolldown.OutputChunk;

export const contentsOf = (file: Output): string | Uint8Array => (file.type === 'chunk' ? file.code : file.source);

export async function bundle(config: InlineConfig, from = base): Promise<Output[]> {
  const result = await build(mergeConfig(from, { configFile: false, logLevel: 'warn', ...config }));
  return ([result].flat() as Rolldown.RolldownOutput[]).flatMap(({ output }) => output);
}

/** A classic script is read in the encoding of the page that includes it, which may not be UTF-8. */
const asciiOnly: Plugin = {
  name: 'conjoin:ascii-only',
  generateBundle(_, files) {
    const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const file of Object.values(files)) {
      if (file.type === 'chunk') file.code = file.code.replace(/[\u0080-\uffff]/g, escape);
    }
  },
};

export async function bundleClassic(entry: string, fileName: string, config: InlineConfig): Promise<void> {
  const lib = { entry: join(WWW, entry), formats: ['iife'], name: 'Conjoin', fileName: () => fileName };
  await bundle(mergeConfig({ publicDir: false, plugins: [asciiOnly], build: { lib } }, config));
}

/** A classic script at the root of dist/. A copy that is inline has no `src`, and looks beside the page. */
export function bundleBesideFiles(entry: string, fileName: string): Promise<void> {
  const anchor = 'globalThis.document?.currentScript?.src || globalThis.document?.baseURI';
  return bundleClassic(entry, fileName, { plugins: [shippedPlugin(anchor, './')] });
}

export const buildScript = (): Promise<void> => bundleBesideFiles('script.ts', 'conjoin.js');
