// What the GPU is asked to do in each step, counted by wrapping WebGPU's prototypes inside the worker.
import type { Page } from '@playwright/test';

import type { PictureOptions } from '../../www/api/index.ts';
import { expect, test } from './support/fixtures.ts';
import { decodeDataUrl, difference, nativePicture, type Picture } from './support/pictures.ts';
import type { Site } from './support/site.ts';
import { SCRIPT } from './support/widgets.ts';
import { inWorkers, withDefaultLimits, workerOf } from './support/workers.ts';

type Counts = Record<'dispatches' | 'readbacks' | 'pipelines' | 'buffers', number>;

function countEachFrame(): void {
  const fresh = (): Counts => ({ dispatches: 0, readbacks: 0, pipelines: 0, buffers: 0 });
  const frames: Counts[] = [];
  let counts = fresh();
  const before = (prototype: object, method: string, note: (argument: unknown) => void): void => {
    const original = Reflect.get(prototype, method) as (...args: unknown[]) => unknown;
    Reflect.set(prototype, method, function (this: unknown, ...args: unknown[]) {
      note(args[0]);
      return original.apply(this, args);
    });
  };
  const count = (kind: keyof Counts, prototype: object, ...methods: string[]): void => {
    for (const method of methods) before(prototype, method, () => counts[kind]++);
  };
  count('dispatches', GPUComputePassEncoder.prototype, 'dispatchWorkgroups', 'dispatchWorkgroupsIndirect');
  count('readbacks', GPUBuffer.prototype, 'mapAsync');
  count('buffers', GPUDevice.prototype, 'createBuffer');
  count('pipelines', GPUDevice.prototype, 'createComputePipeline', 'createComputePipelineAsync');
  count('pipelines', GPUDevice.prototype, 'createRenderPipeline', 'createRenderPipelineAsync');
  before(self, 'postMessage', (reply) => {
    if ((reply as { result?: { image?: unknown } }).result?.image) frames.push(counts);
    counts = fresh();
  });
  Object.assign(self, { frames });
}

async function open(page: Page, site: Site): Promise<void> {
  await withDefaultLimits(page);
  await inWorkers(page, countEachFrame);
  await page.goto(site.page(SCRIPT));
}

async function sample(page: Page, expression: string, options: PictureOptions): Promise<[Picture, Counts[]]> {
  const drawn = await page.evaluate(
    async ([text, settings]) => {
      const model = await Conjoin.loadModel('scenes', { backend: 'webgpu' });
      const canvas = Object.assign(document.createElement('canvas'), {
        width: model.info.size,
        height: model.info.size,
      });
      const sampling = model.sample(text, { ...settings, stepsPerFrame: 1 });
      let report;
      for await (const frame of sampling) {
        canvas.getContext('2d')?.drawImage(frame.image, 0, 0);
        report = frame.report;
      }
      sampling.dispose();
      return { url: canvas.toDataURL(), report };
    },
    [expression, options] as const,
  );
  expect(drawn.report?.backend, drawn.report?.fallback).toBe('webgpu');
  const steps = await (await workerOf(page, 'webgpu')).evaluate<Counts[]>('frames.splice(0)');
  expect(steps).toHaveLength(options.steps ?? 0);
  return [decodeDataUrl(drawn.url), steps];
}

/** One for each layer of `scenes` that runs in a step, and one for the move. */
const DISPATCHES = 46;
/** OR tracks densities and gates its branches. */
const DISPATCHES_WITH_OR = DISPATCHES + 2;

/** The first frame is left out: it also draws the initial noise. */
const mostDispatches = (steps: Counts[]): number => Math.max(...steps.slice(1).map((step) => step.dispatches));

/** Distinct placed objects, on a grid. */
function concepts(count: number): string[] {
  const colours = ['red', 'green', 'blue', 'yellow'];
  const place = (index: number): string => `(${20 + 12 * (index % 6)}%, ${20 + 12 * Math.floor(index / 6)}%)`;
  return Array.from({ length: count }, (_, index) => `${colours[index % 4] ?? ''} at ${place(index)}`);
}

test('a steady step has one dispatch a layer, and no readback, new pipeline or new buffer', async ({
  gpuPage,
  site,
}) => {
  await open(gpuPage, site);
  const dispatches = [];
  for (const count of [1, 3, 8]) {
    const [, steps] = await sample(gpuPage, concepts(count).join(' AND '), { steps: 5 });
    console.log(`${count} concepts: ${JSON.stringify(steps)}`);
    // A larger batch than any before takes three steps to fill the pool of buffers, and the next picture finds it full.
    const [, again] = await sample(gpuPage, concepts(count).join(' AND '), { steps: 2, seed: 1 });
    for (const step of [...steps.slice(3), ...again]) expect(step).toMatchObject({ buffers: 0 });
    for (const step of [...steps, ...again]) expect(step).toMatchObject({ readbacks: 0, pipelines: 0 });
    dispatches.push(mostDispatches(steps));
  }
  expect(Math.min(...dispatches)).toBeGreaterThan(0);
  expect(Math.max(...dispatches)).toBeLessThanOrEqual(DISPATCHES);
  expect(new Set(dispatches).size).toBe(1);
});

// This fails if wgpu ever alters a shader's text, or goes round the methods that worker/pipelines.ts replaces.
test('loading a model compiles its pipelines off the GPU thread, and each once', async ({ gpuPage, site }) => {
  await inWorkers(gpuPage, () => {
    const made: string[] = [];
    for (const method of ['createComputePipeline', 'createComputePipelineAsync']) {
      const original = Reflect.get(GPUDevice.prototype, method) as (descriptor: unknown) => unknown;
      Reflect.set(GPUDevice.prototype, method, function (this: GPUDevice, descriptor: unknown) {
        made.push(method);
        return original.call(this, descriptor);
      });
    }
    Object.assign(self, { made });
  });
  await gpuPage.goto(site.page(SCRIPT));
  const load = async (name: string): Promise<string[]> => {
    await gpuPage.evaluate(async (it) => (await Conjoin.loadModel(it, { backend: 'webgpu' })).backend, name);
    return (await workerOf(gpuPage, 'webgpu')).evaluate<string[]>('made.splice(0)');
  };
  const [scenes, faces] = [await load('scenes'), await load('faces')];
  for (const made of [scenes, faces]) expect(new Set(made)).toEqual(new Set(['createComputePipelineAsync']));
  expect(faces.length, 'the two models share some shaders').toBeLessThan(scenes.length);
});

test('OR, MEAN and IN agree with the CPU, with no readback', async ({ gpuPage, site }) => {
  await open(gpuPage, site);
  for (const expression of [
    'red cube at (0.5, 0.5) OR blue sphere at (0.5, 0.5)',
    'MEAN(red cube, blue sphere) AND NOT green',
    'red IN (0, 0, 0.6, 1) AND blue IN (0.4, 0, 1, 1)',
  ]) {
    const options = { seed: 5, steps: 4, method: 'sum' } as const;
    const [picture, steps] = await sample(gpuPage, expression, options);
    const levels = difference(picture, nativePicture(expression, options));
    console.log(`${expression}: ${levels} grey levels, ${mostDispatches(steps)} dispatches`);
    expect(levels, expression).toBeLessThan(1);
    for (const step of steps) expect(step.readbacks, expression).toBe(0);
    expect(mostDispatches(steps), expression).toBeLessThanOrEqual(DISPATCHES_WITH_OR);
  }
});

test('the largest expression that the limits allow samples within the default limits', async ({ gpuPage, site }) => {
  await open(gpuPage, site);
  // 32 concepts, 16 levels of parentheses, and as many boxed terms as 4,096 characters hold.
  const terms = concepts(32).map((concept, index) => `${concept} IN (0, 0, 1, ${60 + index}%)`);
  const nested = terms.slice(0, 16).reduce((inner, term, index) => `(${inner}) ${index % 2 ? 'AND' : 'OR'} ${term}`);
  let expression = [`(${nested})`, ...terms.slice(16)].join(' OR ');
  for (let index = 1; expression.length < 3900; index++)
    expression += ` OR red at (0.2, 0.2) IN (0, 0, 0.${100 + index}, 1)`;
  const options = { seed: 1, steps: 2, method: 'sum' } as const;
  const [picture, steps] = await sample(gpuPage, expression, options);
  expect(difference(picture, nativePicture(expression, options))).toBeLessThan(1);
  expect(steps.at(-1)?.readbacks).toBe(0);
  expect(mostDispatches(steps)).toBeLessThanOrEqual(DISPATCHES_WITH_OR);
  expect(await (await workerOf(gpuPage, 'webgpu')).evaluate('granted.maxStorageBufferBindingSize')).toBe(128 * 2 ** 20);
});
