// The hosted site: every www/*.html, and the service worker that keeps it for use offline.
import { basename } from 'node:path';
import type { Plugin } from 'vite';

import pages from '../../vite.config.ts';
import { bundle, bundleClassic, contentsOf } from './bundles.ts';
import { models, modules, shortHash, versionedPath } from './shipped.ts';

/** An embedded figure must not download the whole site, and a benchmark must start cold. */
const UNREGISTERED = ['embed.html', 'bench.html'];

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
  const forGpu = modules.filter(({ name }) => name === 'webgpu');
  const forAll = [...modules, ...models].filter((file) => !forGpu.includes(file));
  const release = {
    // The scripts hold the hashes of the modules and the models.
    version: shortHash(built.map((file) => shortHash(contentsOf(file))).join()),
    files: [...built.map(({ fileName }) => fileName), ...forAll.map(versionedPath)],
    gpuFiles: forGpu.map(versionedPath),
  };
  await bundleClassic('service-worker/main.ts', 'service-worker.js', { define: { RELEASE: JSON.stringify(release) } });
}
