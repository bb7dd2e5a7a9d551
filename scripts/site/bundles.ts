import { join } from 'node:path';
import { build, type InlineConfig, mergeConfig } from 'vite';

import pages, { base } from '../../vite.config.ts';
import { WWW } from './paths.ts';
import { shippedPlugin } from './shipped.ts';

export function bundle(config: InlineConfig, from = base): ReturnType<typeof build> {
  return build(mergeConfig(from, { configFile: false, logLevel: 'warn', ...config }));
}

export async function buildPages(): Promise<void> {
  await bundle({}, pages);
}

/** dist/conjoin.js. A copy that is inline has no `src`, and looks beside the page. */
export async function buildScript(): Promise<void> {
  await bundle({
    publicDir: false,
    plugins: [shippedPlugin('globalThis.document?.currentScript?.src || globalThis.document?.baseURI', './')],
    build: { lib: { entry: join(WWW, 'script.ts'), formats: ['iife'], name: 'Conjoin', fileName: () => 'conjoin.js' } },
  });
}
