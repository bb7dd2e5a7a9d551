import type { Page } from '@playwright/test';

import { expect, test } from './support/fixtures.ts';
import { expectNativePicture, openWidget, QUICK } from './support/widgets.ts';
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

test('auto passes over a software adapter', async ({ gpuPage, site }) => {
  const report = await expectNativePicture(await openWidget(gpuPage, site, QUICK), QUICK);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('software') });
  expect(site.requests).not.toContain(GPU_MODULE);
});

test('an adapter with the default limits and no `timestamp-query` is enough', async ({ gpuPage, site }) => {
  await gpuPage.addInitScript(() => Object.defineProperty(GPUAdapter.prototype, 'features', { value: new Set() }));
  await withDefaultLimits(gpuPage);
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...QUICK, backend: 'webgpu' }), QUICK);
  expect(report.backend).toBe('webgpu');
  expect(await onlyWorker(gpuPage).evaluate('granted.maxStorageBuffersPerShaderStage')).toBe(8);
  expect(site.requests).not.toContain('/conjoin-cpu.wasm');
});

test('a GPU that gives wrong numbers fails the start-up check', async ({ gpuPage, site }) => {
  await inWorkers(gpuPage, () => {
    const dispatch = Reflect.get(GPUComputePassEncoder.prototype, 'dispatchWorkgroups');
    let calls = 0;
    GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...size) {
      if (++calls % 7 !== 0) dispatch.apply(this, size);
    };
  });
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...QUICK, backend: 'webgpu' }), QUICK);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('known answer') });
  await expect.poll(() => gpuPage.workers().length).toBe(1);
});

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
  const workers = await loseDevices(gpuPage, [2, 2]);
  // Read-outs hold a sampling to one step a frame.
  const widget = await openWidget(gpuPage, site, { ...QUICK, backend: 'webgpu', readouts: '' });
  expect((await expectNativePicture(widget, QUICK)).backend).toBe('webgpu');
  expect(workers()).toBe(3);
  expect(site.requests.filter((path) => path === GPU_MODULE)).toHaveLength(1);
});

test('a device that is always lost gives way to the CPU', async ({ gpuPage, site }) => {
  await loseDevices(gpuPage, [1, 1, 1, 1]);
  const attributes = { ...QUICK, steps: 1 };
  const widget = await openWidget(gpuPage, site, { ...attributes, backend: 'webgpu' });
  expect((await expectNativePicture(widget, attributes)).backend).toBe('cpu');
});
