import type { RequestListener } from 'node:http';
import { join } from 'node:path';

import { ROOT } from '../../scripts/site/paths.ts';
import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { scenesBytes, withCard, withColour, withNan } from './support/models.ts';
import { canvasPicture, difference, nativePicture, nativePng } from './support/pictures.ts';
import {
  expectError,
  expectNativePicture,
  finished,
  openWidget,
  QUICK,
  SCRIPT,
  setAttributes,
} from './support/widgets.ts';

const MODEL = '/my/model.safetensors';

const FAILURES: [string, RequestListener, RegExp][] = [
  ['a 404', (_, response) => response.writeHead(404).end(), /model\.safetensors .* 404/],
  [
    'an HTML error page',
    (_, response) => response.writeHead(200, { 'cache-control': 'max-age=3600' }).end('<!DOCTYPE html><h1>Oops</h1>'),
    /model\.safetensors .* HTML page/,
  ],
  [
    'cut short on the server',
    (_, response) =>
      response.writeHead(200, { 'cache-control': 'max-age=3600' }).end(scenesBytes().subarray(0, 100_000)),
    /cut short/,
  ],
  [
    'cut short on the way',
    (_, response) => {
      response.writeHead(200, { 'content-length': scenesBytes().length });
      response.write(scenesBytes().subarray(0, 100_000), () => response.socket?.end());
    },
    /cut short/,
  ],
];

for (const [name, answer, message] of FAILURES) {
  test(`a model that is ${name} says so, and a retry recovers`, async ({ page, site }) => {
    const widget = await openWidget(page, site, { ...QUICK, model: site.route(MODEL, answer) });
    await expectError(widget, message);
    site.file(MODEL, scenesBytes());
    await widget.getByRole('button', { name: 'Retry' }).click();
    await expectNativePicture(widget, QUICK);
    await expect(widget.getByRole('alert')).toBeHidden();
  });
}

test('a module that fails to download says so, and a retry recovers', async ({ page, site }) => {
  await page.route('**/conjoin-cpu.wasm*', (route) => route.fulfill({ status: 503 }), { times: 1 });
  const widget = await openWidget(page, site, QUICK);
  await expectError(widget, /conjoin-cpu\.wasm .* 503/);
  await widget.getByRole('button', { name: 'Retry' }).click();
  await expectNativePicture(widget, QUICK);
});

for (const backend of ['cpu', 'webgpu'] as const) {
  test(`a damaged model file gets a clear error from the ${backend} module`, async ({ gpuPage, site }) => {
    let workers = 0;
    gpuPage.on('worker', () => workers++);
    await gpuPage.goto(site.page(SCRIPT));
    const cases: [Buffer, RegExp][] = [
      [scenesBytes().subarray(0, -10), /cut short/],
      [Buffer.alloc(0), /not a Conjoin model|cut short/],
      [nativePng('red', { steps: 1 }), /not a Conjoin model/],
      [withCard((card) => (card.version = 999)), /version 999.*update Conjoin/],
      [withNan(), /damaged.*(NaN|finite)/],
    ];
    for (const [index, [bytes, message]] of cases.entries()) {
      const outcome = await gpuPage.evaluate(
        ([url, choice]) => Conjoin.loadModel(url, { backend: choice }).then(() => 'it loaded', String),
        [site.file(`/${index}.safetensors`, bytes), backend] as const,
      );
      expect(outcome).toMatch(/^ModelError: /);
      expect(outcome).toMatch(message);
    }
    expect(site.requests).toContain(`/conjoin-${backend}.wasm`);
    expect(workers, 'a panic would have cost the worker').toBe(1);
  });
}

test('every shipped model samples by name, and no teacher is shipped', async ({ page, site }) => {
  const widget = await openWidget(page, site, { steps: 2 });
  const names = await page.evaluate(() => Conjoin.shippedModels);
  expect(names).toContain('scenes');
  expect(names.filter((name) => name.endsWith('-teacher'))).toEqual([]);
  for (const model of names) {
    await setAttributes(widget, { model });
    await expectNativePicture(widget, { steps: 2, model: join(ROOT, 'models', `${model}.safetensors`) });
  }
});

test('a model from a file stays in the page, and takes the place of the attribute until it is unset', async ({
  page,
  site,
}) => {
  const widget = await openWidget(page, site, { ...QUICK, expression: 'crimson cube at (0.3, 0.5)' });
  await expectError(widget, 'crimson');
  const before = site.requests.length;
  await widget.evaluate((sampler: ConjoinSampler, base64) => {
    sampler.modelFile = new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], 'mine.safetensors');
  }, withColour('crimson').toString('base64'));
  await finished(widget);
  const { expression, ...options } = QUICK;
  expect(difference(await canvasPicture(widget), nativePicture(expression, options))).toBeLessThan(1);
  expect(site.requests).toHaveLength(before);

  await widget.evaluate((sampler: ConjoinSampler) => (sampler.modelFile = undefined));
  await expectError(widget, 'crimson');
});

test('a model that is slow to arrive shows its progress, and cannot hold up a newer choice', async ({ page, site }) => {
  const bytes = scenesBytes();
  const slow = site.route(MODEL, (_, response) => {
    response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, bytes.length / 2));
  });
  const poster = site.file('/poster.png', nativePng('blue', { steps: 1 }), { 'content-type': 'image/png' });
  const widget = await openWidget(page, site, { ...QUICK, model: slow, poster });
  const bar = widget.getByRole('progressbar', { name: 'Loading' });
  await expect.poll(() => bar.evaluate((progress: HTMLProgressElement) => progress.value)).toBeGreaterThan(0.3);
  expect(await bar.evaluate((progress: HTMLProgressElement) => progress.value)).toBeLessThan(1);
  await expect(widget).toHaveAttribute('state', 'loading');
  await expect(widget.locator('img')).toBeVisible();

  await setAttributes(widget, { model: 'scenes' });
  await expectNativePicture(widget, QUICK);
  await expect(widget.locator('img')).toBeHidden();
  await expect(widget.getByRole('progressbar')).toBeHidden();
});
