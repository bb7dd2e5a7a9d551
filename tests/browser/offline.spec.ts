// Everything that works with no network: the one-file builds, and the hosted site after a visit.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from '@playwright/test';

import { DIST } from '../../scripts/site/paths.ts';
import { expect, test } from './support/fixtures.ts';
import { LabPanel, saved } from './support/lab.ts';
import { scenesBytes, withColour } from './support/models.ts';
import {
  expectError,
  expectNativePicture,
  expectReportedPicture,
  finished,
  QUICK,
  widgetTag,
} from './support/widgets.ts';

/** Copies files of dist/ to a folder of their own. */
function copied(...names: string[]): string {
  for (const name of names) cpSync(join(DIST, name), test.info().outputPath(name));
  return test.info().outputPath();
}

/** Opens a file, and gives the list of other files and URLs that the page asks for. */
async function openFile(page: Page, path: string, query = ''): Promise<string[]> {
  const [url, requests] = [pathToFileURL(path).href + query, [] as string[]];
  page.on('request', (request) => {
    if (request.url() !== url && !/^(blob|data):/.test(request.url())) requests.push(request.url());
  });
  await page.goto(url);
  return requests;
}

test('offline.html draws from file:// with no request', async ({ page }) => {
  const requests = await openFile(page, join(copied('offline.html'), 'offline.html'));
  await expectReportedPicture(page.locator('conjoin-sampler').first());
  expect(requests).toEqual([]);
});

test('offline.html holds the lab too, and links to no page that it lacks', async ({ page }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  const file = join(copied('offline.html'), 'offline.html');
  const requests = await openFile(page, file);
  const expectNoDeadLink = () => expect(page.locator('a[href*=".html"]:not([href^="http"])')).toHaveCount(0);
  await expectNoDeadLink();
  await page.getByRole('link', { name: 'Lab', exact: true }).click();
  await new LabPanel(page, 'opening').expectCentre(0, 0);
  await expectNoDeadLink();

  const expression = page.getByRole('textbox', { name: 'Expression' });
  await expression.fill('a');
  await page.reload();
  await expression.scrollIntoViewIfNeeded();
  await new LabPanel(page, 'sandbox').expectCentre(1, 0);
  expect((await saved(page.locator('conjoin-lab#flow'), 'Save PNG')).name).toBe('conjoin-lab-flow.png');

  await page.getByRole('link', { name: 'Playground', exact: true }).click();
  await expectReportedPicture(page.locator('conjoin-sampler').first());
  expect(requests.filter((url) => !url.startsWith(pathToFileURL(file).href))).toEqual([]);
});

test('the self-contained script draws in notes opened from disk, on both backends', async ({ gpuPage }) => {
  const notes = join(copied('conjoin-standalone.js'), 'notes.html');
  const backends = ['cpu', 'webgpu'];
  const tags = backends.map((backend) => widgetTag({ ...QUICK, backend }));
  writeFileSync(notes, `<!doctype html><script src="conjoin-standalone.js"></script>${tags.join('')}`);
  const requests = await openFile(gpuPage, notes);
  for (const backend of backends) {
    expect((await expectNativePicture(gpuPage.locator(`[backend=${backend}]`), QUICK)).backend).toBe(backend);
  }
  expect(requests).toEqual([expect.stringMatching(/conjoin-standalone\.js$/)]);
});

test('the plain script, opened from disk, names the one to use', async ({ page }) => {
  const notes = join(copied('conjoin.js'), 'notes.html');
  writeFileSync(notes, `<!doctype html><script src="conjoin.js"></script>${widgetTag(QUICK)}`);
  await openFile(page, notes);
  await expectError(page.locator('conjoin-sampler'), 'conjoin-standalone.js');
});

function conjoinPage(...args: string[]): { status: number | null; stderr: string } {
  const command = [join(DIST, 'module', 'conjoin-page.js'), ...args];
  return spawnSync(process.execPath, command, { cwd: test.info().outputPath(), encoding: 'utf8' });
}

test('conjoin-page puts an author’s own model and an expression in one file', async ({ page }) => {
  writeFileSync(test.info().outputPath('mine.safetensors'), withColour('crimson'));
  const markup = '</title></script>"><b>$& <!--';
  const options = ['--seed', '3', '--steps', '3', '--title', markup, '--alt', markup];
  const outcome = conjoinPage(
    'crimson cube at (0.3, 0.5)',
    '--model',
    'mine.safetensors',
    '--out',
    'mine.html',
    ...options,
  );
  expect(outcome).toMatchObject({ status: 0, stderr: '' });

  const requests = await openFile(page, test.info().outputPath('mine.html'));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  await expect(page.getByRole('heading')).toHaveText(markup);
  await expect(page.getByRole('img', { name: markup })).toBeVisible();
  expect(requests).toEqual([]);
});

test('conjoin-page refuses bad input by its cause, and overwrites nothing', () => {
  writeFileSync(test.info().outputPath('short.safetensors'), scenesBytes().subarray(0, 50_000));
  writeFileSync(test.info().outputPath('kept.html'), 'kept');
  const cases: [string[], RegExp][] = [
    [['red cuube', '--model', 'scenes'], /did you mean/],
    [['red', '--model', 'short.safetensors'], /cut short/],
    [['red', '--model', 'absent.safetensors'], /absent\.safetensors.*no such file/],
    [['red', '--model', 'scenes', '--steps', '0'], /steps must be/],
    [['red', 'cube', '--model', 'scenes'], /in quotes/],
    [['red', '--model', 'scenes', '--colour', 'x'], /--colour/],
    [['red'], /--model/],
  ];
  for (const [args, cause] of cases) {
    expect(conjoinPage(...args, '--out', 'kept.html')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
  }
  expect(conjoinPage('red', '--model', 'scenes', '--out', 'page.txt').status).toBe(2);
  expect(readFileSync(test.info().outputPath('kept.html'), 'utf8')).toBe('kept');
  expect(existsSync(test.info().outputPath('page.txt'))).toBe(false);
});

test.describe('the hosted site', () => {
  test.use({ serviceWorkers: 'allow' });

  test('keeps the WebGPU module if the page has a GPU, which Firefox’s service workers cannot see', async ({
    page,
    site,
  }) => {
    await page.addInitScript(() => {
      const adapter = { info: { isFallbackAdapter: false } };
      Object.defineProperty(navigator, 'gpu', { value: { requestAdapter: () => Promise.resolve(adapter) } });
    });
    await page.goto(site.url('/?backend=cpu'));
    await page.waitForFunction(() => navigator.serviceWorker.controller?.state === 'activated');
    expect(
      await page.evaluate(async () => (await caches.match('conjoin-webgpu.wasm', { ignoreSearch: true }))?.ok),
    ).toBe(true);
  });

  test('works offline after one visit, picks up a new release, and asks no third party', async ({
    page,
    site,
    context,
  }) => {
    const origins = new Set<string>();
    context.on('request', (request) => {
      if (/^https?:/.test(request.url())) origins.add(new URL(request.url()).origin);
    });
    const [home, widget] = [site.url('/conjoin/'), page.locator('conjoin-sampler').first()];
    const cacheNames = (): Promise<string[]> => page.evaluate(() => caches.keys());
    const visitOffline = async (): Promise<void> => {
      site.isDown = true;
      await page.goto('about:blank');
      await page.goto(`${home}?backend=cpu`);
      await expectReportedPicture(widget);
      site.isDown = false;
    };
    site.mount('/conjoin/', DIST);
    await page.goto(home);
    await finished(widget);
    await page.waitForFunction(() => navigator.serviceWorker.controller?.state === 'activated');
    const [oldCache = ''] = await cacheNames();
    await visitOffline();

    const text = (name: string): string => readFileSync(join(DIST, name), 'utf8');
    const newPage = text('index.html').replace('<html', '<html data-release="next"');
    const newWorker = text('service-worker.js').replace(oldCache.replace(/.* /, ''), 'next');
    for (const path of ['/conjoin/', '/conjoin/index.html']) site.file(path, newPage, { 'content-type': 'text/html' });
    site.file('/conjoin/service-worker.js', newWorker, { 'content-type': 'text/javascript' });
    await page.goto(home);
    await expect(page.locator('html')).toHaveAttribute('data-release', 'next');
    await expect.poll(cacheNames).toEqual([expect.stringMatching(/ next$/)]);
    await visitOffline();
    await expect(page.locator('html')).toHaveAttribute('data-release', 'next');

    expect([...origins]).toEqual([site.origin]);
    expect(site.requests).not.toContain('/conjoin/conjoin-webgpu.wasm');
  });
});
