// What other browsers' WebGPU does, imitated on Chromium's software adapter.
import { expect, test } from './support/fixtures.ts';
import { expectNativePicture, finished, openWidget, setAttributes, tinyPicture } from './support/widgets.ts';
import { inWorkers, workerOf } from './support/workers.ts';

test('no wait is left to a browser that polls the GPU, as Firefox does', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  // Here there is no poll at all: finished work is seen only at a later submission.
  await inWorkers(gpuPage, () => {
    const finishedWork: (() => void)[] = [];
    const submit = Reflect.get(GPUQueue.prototype, 'submit');
    GPUQueue.prototype.submit = function (commands) {
      submit.call(this, commands);
      for (const announce of finishedWork.splice(0)) announce();
    };
    for (const [prototype, method] of [
      [GPUQueue.prototype, 'onSubmittedWorkDone'],
      [GPUBuffer.prototype, 'mapAsync'],
    ] as const) {
      const wait = Reflect.get(prototype, method) as (...args: unknown[]) => Promise<void>;
      Reflect.set(prototype, method, async function (this: unknown, ...args: unknown[]) {
        await wait.apply(this, args);
        await new Promise<void>((announce) => finishedWork.push(announce));
      });
    }
  });
  const widget = await openWidget(gpuPage, site, { ...web, backend: 'webgpu', readouts: '' });
  expect((await expectNativePicture(widget, native)).backend).toBe('webgpu');
});

test('a fault after start-up is heard with no `onuncapturederror`, as in Safari 26', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  await inWorkers(gpuPage, () => {
    Reflect.deleteProperty(GPUDevice.prototype, 'onuncapturederror');
    const dispatch = Reflect.get(GPUComputePassEncoder.prototype, 'dispatchWorkgroups');
    GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...size) {
      if ('isBroken' in self) dispatch.call(this, 2 ** 31);
      else dispatch.apply(this, size);
    };
  });
  const widget = await openWidget(gpuPage, site, { ...web, backend: 'webgpu' });
  await finished(widget);
  const broken = await workerOf(gpuPage, 'webgpu');
  await broken.evaluate('self.isBroken = true');
  await setAttributes(widget, { seed: 4 });
  await expectNativePicture(widget, { ...native, seed: 4 });
  expect(gpuPage.workers()).not.toContain(broken);
});

test('a GPU that computes rightly but draws nothing leaves the CPU', async ({ gpuPage, site }) => {
  const { web, native } = tinyPicture(site);
  await inWorkers(gpuPage, () => (GPURenderPassEncoder.prototype.draw = () => undefined));
  const report = await expectNativePicture(await openWidget(gpuPage, site, { ...web, backend: 'webgpu' }), native);
  expect(report).toMatchObject({ backend: 'cpu', fallback: expect.stringContaining('canvas') });
});
