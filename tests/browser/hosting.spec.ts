// The widget in other people's pages.
import { isAscii } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';

import { DIST } from '../../scripts/site/paths.ts';
import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { Site } from './support/site.ts';
import { expectError, expectNativePicture, finished, openWidget, QUICK, SCRIPT, widgetTag } from './support/widgets.ts';
import { animationFrames, countMessages, watchWasmMemory, withCores } from './support/workers.ts';

const FILES = ['/conjoin-cpu.wasm', '/models/scenes.safetensors'];

const downloads = (site: Site): string[] => site.requests.filter((path) => /\.(wasm|safetensors)$/.test(path)).sort();

test('twelve widgets, and one added later, all finish on a worker for each core and one download', async ({
  page,
  site,
}) => {
  await withCores(page, 2);
  const tag = (seed: number): string => widgetTag({ ...QUICK, seed, style: 'width: 100px' });
  await page.goto(site.page(SCRIPT + Array.from({ length: 12 }, (_, seed) => tag(seed)).join('')));
  const widgets = page.locator('conjoin-sampler');
  for (let seed = 0; seed < 12; seed++) await expectNativePicture(widgets.nth(seed), { ...QUICK, seed });
  await page.evaluate((html) => document.body.insertAdjacentHTML('beforeend', html), tag(12));
  await expectNativePicture(widgets.nth(12), { ...QUICK, seed: 12 });
  expect(page.workers()).toHaveLength(2);
  expect(downloads(site)).toEqual(FILES);
});

test('the script can be included twice', async ({ page, site }) => {
  await withCores(page, 1);
  await page.goto(site.page(SCRIPT + widgetTag(QUICK) + SCRIPT + widgetTag(QUICK)));
  for (const widget of await page.locator('conjoin-sampler').all()) await expectNativePicture(widget, QUICK);
  await page.evaluate(() => Conjoin.loadModel());
  expect(page.workers()).toHaveLength(1);
  expect(downloads(site)).toEqual(FILES);
});

for (const [place, style] of [
  ['under display: none', 'display: none'],
  ['far below the fold', 'margin-top: 5000px'],
] as const) {
  test(`${place}, it downloads and computes nothing until it is seen`, async ({ page, site }) => {
    await page.goto(site.page(`${SCRIPT}<div style="${style}">${widgetTag(QUICK)}</div>`));
    const widget = page.locator('conjoin-sampler');
    await animationFrames(page);
    await expect(widget).toHaveAttribute('state', 'idle');
    expect(downloads(site)).toEqual([]);
    expect(page.workers()).toEqual([]);

    await widget.evaluate((sampler) => {
      sampler.parentElement?.style.removeProperty('display');
      sampler.scrollIntoView();
    });
    await expectNativePicture(widget, QUICK);
  });
}

test('loading="eager" does not wait to be seen', async ({ page, site }) => {
  await expectNativePicture(await openWidget(page, site, { ...QUICK, loading: 'eager', hidden: '' }), QUICK);
});

test('a picture that goes out of sight pauses, and goes on when it is back', async ({ page, site }) => {
  const messages = await countMessages(page);
  const attributes = { ...QUICK, steps: 60 };
  const hider = `<script>
    const widget = document.querySelector('conjoin-sampler');
    let hasHidden = false;
    widget.addEventListener('progress', ({ detail }) => {
      if (detail.state === 'sampling' && !hasHidden) widget.hidden = hasHidden = true;
    });
  </script>`;
  await page.goto(site.page(widgetTag({ ...attributes, readouts: '' }) + hider + SCRIPT));
  const widget = page.locator('conjoin-sampler');
  await expect(widget).toHaveAttribute('hidden');
  await animationFrames(page);
  const sent = await messages();
  await animationFrames(page);
  expect(await messages()).toBe(sent);
  await expect(widget).toHaveAttribute('state', 'sampling');

  await widget.evaluate((sampler: ConjoinSampler) => (sampler.hidden = false));
  await expectNativePicture(widget, attributes);
});

/** Swaps a page with a widget in and out. Every other widget is left before it has finished. */
function swapPages(page: Page, times: number): Promise<void> {
  return page.evaluate(
    async ([html, count]) => {
      for (let visit = 0; visit < count; visit++) {
        document.body.innerHTML = html;
        const event = visit % 2 ? 'done' : 'progress';
        await new Promise((wake) => document.querySelector('conjoin-sampler')?.addEventListener(event, wake));
        document.body.innerHTML = '<p>Another page</p>';
        await new Promise(requestAnimationFrame);
      }
    },
    [widgetTag({ ...QUICK, controls: '' }), times] as const,
  );
}

test('after 50 page swaps the widget works, and memory is flat', async ({ page, site }) => {
  const wasmMemory = await watchWasmMemory(page);
  await page.goto(site.page(SCRIPT));
  const devtools = await page.context().newCDPSession(page);
  const measure = async () => {
    const wasm = await wasmMemory();
    await animationFrames(page, 5);
    await devtools.send('HeapProfiler.collectGarbage');
    const { usedSize: heap } = await devtools.send('Runtime.getHeapUsage');
    return { wasm, heap, ...(await devtools.send('Memory.getDOMCounters')) };
  };
  await swapPages(page, 10);
  const before = await measure();
  await swapPages(page, 50);
  const after = await measure();
  console.log(`after 10 swaps: ${JSON.stringify(before)}; after 50 more: ${JSON.stringify(after)}`);
  expect(after.wasm).toBeLessThanOrEqual(1.05 * before.wasm);
  expect(after.heap - before.heap).toBeLessThan(300_000);
  expect(after.nodes).toBeLessThanOrEqual(before.nodes);
  expect(after.jsEventListeners).toBeLessThanOrEqual(before.jsEventListeners);

  await page.evaluate((html) => (document.body.innerHTML = html), widgetTag(QUICK));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  expect(downloads(site)).toEqual(FILES);
});

test('a widget that is moved draws again', async ({ page, site }) => {
  const widget = await openWidget(page, site, QUICK);
  await finished(widget);
  await widget.evaluate((sampler) => document.body.prepend(sampler));
  await expectNativePicture(widget, QUICK);
});

function withPolicy(site: Site, directives: string): string {
  const policy = `default-src 'none'; connect-src 'self'; img-src data:; ${directives}`;
  return site.page(SCRIPT + widgetTag(QUICK), { headers: { 'content-security-policy': policy } });
}

test('it works, with its styles, under a strict Content Security Policy', async ({ page, site }) => {
  const complaints: string[] = [];
  page.on('console', (message) => complaints.push(message.text()));
  await page.goto(withPolicy(site, "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:"));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  await expect(page.locator('canvas')).toHaveCSS('width', '256px');
  expect(complaints.filter((text) => text.includes('Content Security Policy'))).toEqual([]);
});

for (const [missing, directives] of [
  ["'wasm-unsafe-eval'", "script-src 'self'; worker-src blob:"],
  ['worker-src blob:', "script-src 'self' 'wasm-unsafe-eval'"],
] as const) {
  test(`a policy without ${missing} is told so`, async ({ page, site }) => {
    await page.goto(withPolicy(site, directives));
    await expectError(page.locator('conjoin-sampler'), missing);
  });
}

test('the script finds its files from another origin', async ({ page, site }) => {
  const other = (await Site.start()).mount('/v1/', DIST, { 'access-control-allow-origin': '*' });
  try {
    await page.goto(site.page(`<script src="${other.url('/v1/conjoin.js')}"></script>${widgetTag(QUICK)}`));
    await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
    expect(downloads(other)).toEqual(FILES.map((path) => `/v1${path}`));
    expect(downloads(site)).toEqual([]);
  } finally {
    await other.stop();
  }
});

test('the script finds its files under a sub-path', async ({ page, site }) => {
  site.mount('/manual/static/', DIST);
  const body = `<script defer src="../static/conjoin.js"></script>${widgetTag(QUICK)}`;
  await page.goto(site.page(body, { path: '/manual/guide/figures.html' }));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  expect(downloads(site)).toEqual(FILES.map((path) => `/manual/static${path}`));
});

test('the script reads the same in a page of any encoding', () => {
  expect(isAscii(readFileSync(join(DIST, 'conjoin.js')))).toBe(true);
});

test('the iframe URL draws in a page that has no script, and fits its frame', async ({ page, site }) => {
  const query = new URLSearchParams({ expression: QUICK.expression, seed: '3', steps: '3', controls: '' });
  await page.goto(site.page(`<iframe src="/embed.html?${query}" width="256" height="332"></iframe>`));
  const frame = page.frameLocator('iframe');
  await expectNativePicture(frame.locator('conjoin-sampler'), QUICK);
  expect(await frame.locator('conjoin-sampler').boundingBox()).toMatchObject({ width: 256, height: 332 });
});
