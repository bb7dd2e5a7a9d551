import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, type Page } from '@playwright/test';
import type * as Vite from 'vite';

import type { Folder } from '../browser/support/outside.ts';
import type { Site } from '../browser/support/site.ts';
import { expectNativePicture, QUICK, widgetTag } from '../browser/support/widgets.ts';

const FILES = {
  'package.json': '{ "private": true, "type": "module" }',
  'index.html': `<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.ts"></script>${widgetTag(QUICK)}`,
  'main.ts': `
    import { and, loadModel, not } from 'conjoin';
    import 'conjoin/lab';
    import 'conjoin/widget';

    const model = await loadModel('scenes');
    const { report } = await model.sample(and('cube', not('red')), { steps: 1 }).finish();
    document.title = report.expression;
    document.querySelector('conjoin-sampler')?.addEventListener('done', ({ detail }) => detail.seed.toFixed());
    // @ts-expect-error: the types know the solvers.
    export const mistaken = () => model.sample('red', { solver: 'euler' });`,
};

async function expectDrawn(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  await expect(page).toHaveTitle('cube AND NOT red');
}

/** Makes a Vite project that installs Conjoin from `source`, and uses all that the package offers. */
export async function expectViteProjectDraws(source: string, folder: Folder, site: Site, page: Page): Promise<void> {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(folder.join(name), text);
  folder.run('npm', 'install', 'vite', 'typescript', source);
  folder.run('npx', 'tsc', '--strict', '--noEmit', '--target', 'es2022', '--module', 'nodenext', 'main.ts');

  folder.run('npx', 'vite', 'build', '--base', '/app/');
  await expectDrawn(page, site.mount('/app/', folder.join('dist')).url('/app/'));

  const vite = (await import(pathToFileURL(folder.join('node_modules/vite/dist/node/index.js')).href)) as typeof Vite;
  const server = await vite.createServer({
    root: folder.path,
    server: { host: '127.0.0.1', port: 0 },
    logLevel: 'warn',
  });
  try {
    await expectDrawn(page, (await server.listen()).resolvedUrls?.local[0] ?? '');
  } finally {
    await server.close();
  }

  folder.run(
    'npx',
    '--no',
    'conjoin-page',
    QUICK.expression,
    '--model',
    'scenes',
    '--seed',
    '3',
    '--steps',
    '3',
    '--out',
    'one.html',
  );
  await page.goto(pathToFileURL(join(folder.path, 'one.html')).href);
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
}
