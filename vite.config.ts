// The pages of dist/. scripts/build-site.ts runs this, and builds the scripts and the package from the same base.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, mergeConfig } from 'vite';

import { manualPlugin } from './scripts/site/manual.ts';
import { DIST, WWW } from './scripts/site/paths.ts';
import { shippedPlugin } from './scripts/site/shipped.ts';
import { workerScripts } from './scripts/site/workers.ts';

export const base = defineConfig({
  root: WWW,
  base: './',
  appType: 'mpa',
  plugins: [workerScripts(), manualPlugin()],
  build: {
    outDir: DIST,
    emptyOutDir: false,
    target: 'es2022',
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
  preview: { port: Number(process.env.PORT ?? 4173) },
});

const pages = readdirSync(WWW).filter((file) => file.endsWith('.html'));

export default mergeConfig(base, {
  plugins: [shippedPlugin('import.meta.url', '../')],
  build: { rolldownOptions: { input: pages.map((page) => join(WWW, page)) } },
});
