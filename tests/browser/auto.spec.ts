// How `auto` chooses, and how pictures are shared out among the CPU's workers.
import type { Page } from '@playwright/test';

import type { Backend } from '../../www/api/index.ts';
import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { decodePng, difference, nativePicture } from './support/pictures.ts';
import { expectNativePicture, openWidget, SCRIPT, setAttributes, tinyPicture } from './support/widgets.ts';
import { asHardware, inWorkers, withCores, workerOf } from './support/workers.ts';

/** No time is measured here: the clock of one backend's worker gains an hour at each reading. */
async function withSlow(page: Page, backend: Backend): Promise<void> {
  await page.addInitScript(asHardware);
  await inWorkers(
    page,
    (slow: Backend) => {
      let hours = 0;
      if (self.name === `conjoin-${slow}`) performance.now = () => 3.6e6 * ++hours;
    },
    backend,
  );
}

test('the first picture does not wait for shaders, and later ones go to a GPU that is faster', async ({
  gpuPage,
  site,
}) => {
  const { web, native } = tinyPicture(site);
  await withSlow(gpuPage, 'cpu');
  // The worker is deceived too, so it times the tiles of a real GPU, and draws with the one that it keeps.
  await inWorkers(gpuPage, asHardware);
  await inWorkers(gpuPage, () => {
    const compile = Reflect.get(GPUDevice.prototype, 'createComputePipelineAsync');
    const allowed = new Promise((allow) => Object.assign(self, { allow }));
    GPUDevice.prototype.createComputePipelineAsync = function (descriptor) {
      return allowed.then(() => compile.call(this, descriptor));
    };
  });
  const widget = await openWidget(gpuPage, site, web);
  const first = await expectNativePicture(widget, native);
  expect(first).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('not been timed') });

  await (await workerOf(gpuPage, 'webgpu')).evaluate('allow()');
  const model = await gpuPage.evaluateHandle((url) => Conjoin.loadModel(url), web.model);
  await model.evaluate((it) => it.sample('red', { steps: 1 }).finish());
  await expect.poll(() => model.evaluate((it) => it.backend)).toBe('webgpu');
  await setAttributes(widget, { seed: 4 });
  expect(await expectNativePicture(widget, { ...native, seed: 4 })).toMatchObject({ backend: 'webgpu' });
});

test('a long picture moves to a faster GPU on its way', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  await withSlow(gpuPage, 'cpu');
  await gpuPage.goto(site.page(SCRIPT));
  const { backends, png } = await gpuPage.evaluate(async (url) => {
    const model = await Conjoin.loadModel(url);
    const [sampling, ran] = [model.sample('red', { seed: 3, steps: 3, stepsPerFrame: 1 }), [] as string[]];
    for await (const { report } of sampling) {
      ran.push(report.backend);
      while (model.backend === 'cpu') await new Promise(requestAnimationFrame);
    }
    return { backends: ran, png: [...new Uint8Array(await (await sampling.png()).arrayBuffer())] };
  }, web.model);
  expect(backends).toEqual(['cpu', 'cpu', 'webgpu']);
  const { expression, ...options } = native;
  expect(difference(decodePng(png), nativePicture(String(expression), options))).toBeLessThan(1);
});

test('a GPU that is slower is left alone, and the report says by how much', async ({ gpuPage, site }) => {
  const { web } = tinyPicture(site);
  await withSlow(gpuPage, 'webgpu');
  const widget = await openWidget(gpuPage, site, { ...web, steps: 1 });
  const next = () =>
    widget.evaluate(async (sampler: ConjoinSampler) => {
      sampler.seed = (sampler.seed ?? 0) + 1;
      await sampler.toBlob();
      return sampler.report;
    });
  await expect.poll(next).toMatchObject({ backend: 'cpu', fallback: expect.stringMatching(/\d times as long/) });
});

test('pictures that overlap go to several workers, and one at a time stay on the first', async ({ page, site }) => {
  await withCores(page, 3);
  await page.goto(site.page(SCRIPT));
  const model = await page.evaluateHandle(() => Conjoin.loadModel());
  const draw = (seeds: number[]) =>
    model.evaluate((it, list) => {
      const png = async (seed: number) => (await it.sample('red', { seed, steps: 2 }).png()).arrayBuffer();
      return Promise.all(list.map(async (seed) => [...new Uint8Array(await png(seed))]));
    }, seeds);
  for (const seed of [0, 1]) await draw([seed]);
  expect(page.workers()).toHaveLength(1);

  for (const [seed, png] of (await draw([0, 1, 2, 3, 4])).entries()) {
    expect(difference(decodePng(png), nativePicture('red', { seed, steps: 2 }))).toBeLessThan(1);
  }
  expect(page.workers()).toHaveLength(3);
  expect(await model.evaluate((it) => it.parallel)).toBe(3);
  expect(site.requests.filter((path) => /\.(wasm|safetensors)$/.test(path))).toHaveLength(2);
});
