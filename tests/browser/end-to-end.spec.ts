import type { Page } from '@playwright/test';

import type { Backend } from '../../www/api/index.ts';
import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { canvasPicture, colourAt, decodeDataUrl, difference, nativePicture, type Picture } from './support/pictures.ts';
import type { Site } from './support/site.ts';
import {
  expectNativePicture,
  finished,
  openWidget,
  PLACED,
  SCRIPT,
  setAttributes,
  widgetTag,
} from './support/widgets.ts';

const SEED = 7;

/** The mean step between neighbouring pixels, in grey levels. */
function roughness({ data, width, height }: Picture): number {
  return difference({ width, height, data: data.subarray(4) }, { width, height, data: data.subarray(0, -4) });
}

async function expectNoiseToPicture(page: Page, site: Site, asked: string, ran: Backend): Promise<Picture> {
  const recorder = `<script>
    const widget = document.querySelector('conjoin-sampler');
    widget.addEventListener('progress', ({ detail }) => {
      if (detail.state === 'sampling') widget.dataset.first ??= widget.shadowRoot.querySelector('canvas').toDataURL();
    });
  </script>`;
  await page.goto(site.page(widgetTag({ expression: PLACED, seed: SEED, backend: asked }) + recorder + SCRIPT));
  const widget = page.locator('conjoin-sampler');
  expect((await finished(widget)).backend).toBe(ran);

  const [first, last] = [decodeDataUrl((await widget.getAttribute('data-first')) ?? ''), await canvasPicture(widget)];
  expect(roughness(first)).toBeGreaterThan(5 * roughness(last));
  expect(colourAt(last, 0.25, 0.6)).toBe('red');
  expect(colourAt(last, 0.7, 0.4)).toBe('blue');
  const places = Array.from({ length: 19 }, (_, index) => (index + 1) / 20);
  expect(places.flatMap((y) => places.map((x) => colourAt(last, x, y)))).not.toContain('green');
  return last;
}

test('noise becomes the picture with no WebGPU', async ({ page, site }) => {
  await expectNoiseToPicture(page, site, 'auto', 'cpu');
});

test('noise becomes the picture on WebGPU, and wasm and native give the same one', async ({ gpuPage, page, site }) => {
  const webgpu = await expectNoiseToPicture(gpuPage, site, 'webgpu', 'webgpu');
  const wasm = await expectNoiseToPicture(page, site, 'cpu', 'cpu');
  const native = nativePicture(PLACED, { seed: SEED });
  const differences = [difference(webgpu, wasm), difference(webgpu, native), difference(wasm, native)];
  console.log(`grey levels between WebGPU and wasm, WebGPU and native, wasm and native: ${differences.join(', ')}`);
  expect(Math.max(...differences)).toBeLessThan(1);
});

test('a model that reads words gives one picture, and the same maps, everywhere', async ({ gpuPage, site }) => {
  const attributes = { expression: 'a red car AND in the snow', model: 'storybook' };
  const widget = await openWidget(gpuPage, site, attributes);
  const seen = [];
  for (const backend of ['cpu', 'webgpu']) {
    await setAttributes(widget, { backend });
    expect((await expectNativePicture(widget, attributes)).backend).toBe(backend);
    const maps = await widget.evaluate((sampler: ConjoinSampler) => sampler.attention());
    expect(maps.map(({ word }) => word)).toEqual(['red', 'car', 'snow']);
    for (const { values, width, height } of maps) expect(values).toHaveLength(width * height);
    seen.push(maps.flatMap(({ values }) => values));
  }
  expect(seen[1]).toEqual(seen[0]?.map((value): unknown => expect.closeTo(value, 1)));
});
