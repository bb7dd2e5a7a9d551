// The downloads that let an author do without Rust.
import { execSync } from 'node:child_process';
import { cpSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { zipSync } from 'fflate';

import { DIST, ROOT } from './paths.ts';
import { shippedFiles } from './shipped.ts';

/** dist/conjoin-widget.zip, which unpacks to a folder called conjoin. */
function buildZip(): void {
  const paths = ['conjoin.js', ...shippedFiles.map(({ path }) => path)];
  const from = (folder: string) => (path: string) => [`conjoin/${path}`, readFileSync(join(folder, path))] as const;
  const files = Object.fromEntries([...paths.map(from(DIST)), from(ROOT)('LICENSE')]);
  writeFileSync(join(DIST, 'conjoin-widget.zip'), zipSync(files));
}

/** dist/conjoin.tgz. It is packed from a copy with no scripts, since packing the checkout would start a build. */
function buildTarball(): void {
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as { files: string[] };
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'conjoin-package-'));
  const copy = scratch.path;
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {}, devDependencies: {} }, null, 2));
  for (const path of manifest.files) cpSync(join(DIST, relative('dist', path)), join(copy, path), { recursive: true });
  for (const name of ['README.md', 'LICENSE']) cpSync(join(ROOT, name), join(copy, name));
  const name = execSync('npm pack --silent', { cwd: copy, encoding: 'utf8' }).trim();
  cpSync(join(copy, name), join(DIST, 'conjoin.tgz'));
}

export function buildArchives(): void {
  buildZip();
  buildTarball();
}
