// Writes dist/ from www/, pkg/ and models/. Arguments name the parts to build; with none, all are built afresh.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { buildArchives } from './site/archives.ts';
import { buildScript } from './site/bundles.ts';
import { buildPackage } from './site/package.ts';
import { buildPages } from './site/pages.ts';
import { DIST } from './site/paths.ts';
import { buildOfflinePage, buildStandalone } from './site/self-contained.ts';
import { shippedFiles } from './site/shipped.ts';

/** In the order that they depend on each other. */
const PARTS: Record<string, () => Promise<void> | void> = {
  pages: buildPages,
  script: buildScript,
  standalone: buildStandalone,
  offline: buildOfflinePage,
  package: buildPackage,
  archives: buildArchives,
};

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !(name in PARTS));
if (unknown !== undefined)
  throw new Error(`there is no part "${unknown}": choose from ${Object.keys(PARTS).join(', ')}`);

if (wanted.length === 0) rmSync(DIST, { recursive: true, force: true });
for (const { path, bytes } of shippedFiles) {
  mkdirSync(dirname(join(DIST, path)), { recursive: true });
  writeFileSync(join(DIST, path), bytes);
}
for (const [name, build] of Object.entries(PARTS)) {
  if (wanted.length === 0 || wanted.includes(name)) await build();
}
