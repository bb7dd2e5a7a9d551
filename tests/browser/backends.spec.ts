import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';

import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { VERSION_1, wideModel, withCard } from './support/models.ts';
import { expectError, expectNativePicture, openWidget, QUICK, setAttributes, tinyPicture } from './support/widgets.ts';
import { inWorkers, onlyWorker, withDefaultLimits } from './support/workers.ts';

const GPU_MODULE = '/conjoin-webgpu.wasm';

test('with no navigator.gpu, it samples on the CPU and never downloads the WebGPU module', async ({
  gpuPage,
  site,
}) => {
  await gpuPage.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, 'gpu'));
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...QUICK, backend: 'webgpu' }), QUICK);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('no WebGPU here') });
  expect(site.requests).not.toContain(GPU_MODULE);
});

test('with no adapter, it samples on the CPU and never downloads the WebGPU module', async ({ page, site }) => {
  const report = await expectNativePicture(await openWidget(page, site, QUICK), QUICK);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('no WebGPU adapter') });
  expect(site.requests).not.toContain(GPU_MODULE);
});

test('a browser with no relaxed SIMD gets the plain module, and the same picture', async ({ page, site }) => {
  await page.addInitScript(() => (WebAssembly.validate = () => false));
  await expectNativePicture(await openWidget(page, site, QUICK), QUICK);
  expect(site.requests.filter((path) => path.endsWith('.wasm'))).toEqual(['/conjoin-cpu-plain.wasm']);
});

test('auto passes over a software adapter', async ({ gpuPage, site }) => {
  const report = await expectNativePicture(await openWidget(gpuPage, site, QUICK), QUICK);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('software') });
  expect(site.requests).not.toContain(GPU_MODULE);
});

test('an adapter with the default limits and no `timestamp-query` is enough', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  await gpuPage.addInitScript(() => Object.defineProperty(GPUAdapter.prototype, 'features', { value: new Set() }));
  await withDefaultLimits(gpuPage);
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...web, backend: 'webgpu' }), native);
  expect(report.backend).toBe('webgpu');
  expect(await onlyWorker(gpuPage).evaluate('granted.maxStorageBuffersPerShaderStage')).toBe(8);
  expect(site.requests).not.toContain('/conjoin-cpu.wasm');
});

test('a GPU that gives wrong numbers fails the start-up check', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  await inWorkers(gpuPage, () => {
    const create = Reflect.get(GPUDevice.prototype, 'createShaderModule');
    GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
      return create.call(this, { ...rest, code: code.replaceAll('exp(', 'cos(') });
    };
  });
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...web, backend: 'webgpu' }), native);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('known answer') });
  await expect.poll(() => gpuPage.workers().length).toBe(1);
});

test('a file whose known answer is stale is blamed itself, and the GPU stays in use', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  const stale = withCard((card) => card.known_answer.reverse(), readFileSync(String(native.model)));
  const widget = await openWidget(gpuPage, site, { ...web, backend: 'webgpu', model: site.file('/stale.bin', stale) });
  await expectError(widget, 'the model file does not reproduce its own known answer');
  expect(await widget.evaluate((sampler: ConjoinSampler) => sampler.error?.name)).toBe('ModelError');
  await setAttributes(widget, { model: web.model });
  expect((await expectNativePicture(widget, native)).backend).toBe('webgpu');
});

test('a version 1 file, which has no such answer, runs on a GPU that agrees with the CPU', async ({
  gpuPage,
  site,
}) => {
  const native = { expression: 'red', steps: 2, model: join(VERSION_1, 'labels.safetensors') };
  const model = site.file('/old.safetensors', readFileSync(native.model));
  const widget = await openWidget(gpuPage, site, { ...native, model, backend: 'webgpu' });
  expect((await expectNativePicture(widget, native)).backend).toBe('webgpu');
});

for (const backend of ['cpu', 'webgpu']) {
  test(`a picture that is not square keeps its shape on ${backend}, and so does a panorama`, async ({
    gpuPage,
    site,
  }) => {
    const native = { expression: 'red', steps: 2, model: wideModel() };
    const model = site.file('/wide.safetensors', readFileSync(native.model));
    const widget = await openWidget(gpuPage, site, { ...native, model, backend, style: '--conjoin-size: 240px' });
    expect((await expectNativePicture(widget, native)).backend).toBe(backend);
    expect(await widget.boundingBox()).toMatchObject({ width: 240, height: 160 });
    expect(await widget.evaluate(({ info }: ConjoinSampler) => info)).toMatchObject({
      width: 24,
      height: 16,
      size: 24,
    });

    const panorama = { width: 60, height: 20 };
    await setAttributes(widget, { ...panorama, style: '' });
    expect(await expectNativePicture(widget, { ...native, ...panorama })).toMatchObject({
      backend,
      settings: panorama,
    });
    expect(await widget.boundingBox()).toMatchObject({ width: 768, height: 256 });
  });
}

test('a WebGPU module that cannot be downloaded leaves the CPU', async ({ gpuPage, site }) => {
  site.route(GPU_MODULE, (_, response) => response.writeHead(404).end());
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...QUICK, backend: 'webgpu' }), QUICK);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('404') });
});

/** The nth worker loses its device as it draws its `frames[n]`th frame after start-up's. Gives the count of workers made. */
async function loseDevices(page: Page, frames: number[]): Promise<() => number> {
  await inWorkers(
    page,
    (fatalFrames: number[], index) => {
      const getTexture = Reflect.get(GPUCanvasContext.prototype, 'getCurrentTexture');
      let drawn = -1;
      GPUCanvasContext.prototype.getCurrentTexture = function () {
        if (++drawn === fatalFrames[index]) this.getConfiguration()?.device.destroy();
        return getTexture.call(this);
      };
    },
    frames,
  );
  let workers = 0;
  page.on('worker', () => workers++);
  return () => workers;
}

test('a device lost mid-picture, and again at the last frame, is replaced', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  const workers = await loseDevices(gpuPage, [2, 2]);
  // Read-outs hold a sampling to one step a frame.
  const widget = await openWidget(gpuPage, site, { ...web, backend: 'webgpu', readouts: '' });
  expect((await expectNativePicture(widget, native)).backend).toBe('webgpu');
  expect(workers()).toBe(3);
  expect(site.requests.filter((path) => path === GPU_MODULE)).toHaveLength(1);
});

test('a device that is always lost gives way to the CPU', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  await loseDevices(gpuPage, [1, 1, 1, 1]);
  const widget = await openWidget(gpuPage, site, { ...web, backend: 'webgpu' });
  expect((await expectNativePicture(widget, native)).backend).toBe('cpu');
});
