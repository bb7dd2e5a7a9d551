// The hosted site: every www/*.html, and the service worker that keeps it for use offline.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Plugin } from 'vite';

import { packFiles } from '../../node/packing.ts';
import pages from '../../vite.config.ts';
import { bundle, bundleBesideFiles, bundleClassic, contentsOf } from './bundles.ts';
import { DIST } from './paths.ts';
import { modules, shippedFiles, shortHash, versionedPath } from './shipped.ts';

/** An embedded figure must not download the whole site, and a benchmark must start cold. */
const UNREGISTERED = ['embed.html', 'bench.html'];
const EMBED_SCRIPT = 'embed.js';

const registration: Plugin = {
  name: 'conjoin:register-service-worker',
  transformIndexHtml: {
    order: 'pre',
    handler: (_, { filename }) =>
      UNREGISTERED.includes(basename(filename))
        ? []
        : [{ tag: 'script', attrs: { type: 'module', src: '/register-service-worker.ts' }, injectTo: 'head' }],
  },
};

export async function buildPages(): Promise<void> {
  const built = await bundle({ plugins: [registration] }, pages);
  await bundleBesideFiles('embed/main.ts', EMBED_SCRIPT);
  // For pages that may not read the files themselves: see `readAsScript` in www/engine/files.ts.
  for (const file of shippedFiles) writeFileSync(join(DIST, `${file.path}.js`), packFiles([file]));

  const contents = [...built.map(contentsOf), readFileSync(join(DIST, EMBED_SCRIPT))];
  const forAll = shippedFiles.filter((file) => !modules.includes(file));
  const release = {
    // The scripts hold the hashes of the modules and the models.
    version: shortHash(contents.map(shortHash).join()),
    files: [...built.map(({ fileName }) => fileName), EMBED_SCRIPT, ...forAll.map(versionedPath)],
    modules: Object.fromEntries(modules.map((file) => [file.name, versionedPath(file)])),
  };
  await bundleClassic('service-worker/main.ts', 'service-worker.js', { define: { RELEASE: JSON.stringify(release) } });
}
