// Ways to watch and to disturb the engine's workers from outside the product.
import type { Page, Worker } from '@playwright/test';

import type { Backend } from '../../../www/api/index.ts';

/** Runs `prelude` first thing in every worker that the page makes from a blob. `index` counts those workers. */
export async function inWorkers<Argument>(
  page: Page,
  prelude: (argument: Argument, index: number) => void,
  argument?: Argument,
): Promise<void> {
  await page.addInitScript(
    ([code, json]) => {
      let made = 0;
      window.Worker = class extends window.Worker {
        constructor(url: string | URL, options?: WorkerOptions) {
          const script = `(${code})(${json}, ${made++}); importScripts(${JSON.stringify(url)});`;
          super(URL.createObjectURL(new Blob([script], { type: 'text/javascript' })), options);
        }
      };
    },
    [prelude.toString(), JSON.stringify(argument ?? null)] as const,
  );
}

export function onlyWorker(page: Page): Worker {
  const [worker, ...others] = page.workers();
  if (worker === undefined || others.length > 0)
    throw new Error(`the page has ${page.workers().length} workers, not 1`);
  return worker;
}

/** Waits for the first worker of a backend. */
export async function workerOf(page: Page, backend: Backend): Promise<Worker> {
  for (let seen = 0; ; seen++) {
    const worker = page.workers()[seen] ?? (await page.waitForEvent('worker'));
    if ((await worker.evaluate('self.name')) === `conjoin-${backend}`) return worker;
  }
}

export async function withCores(page: Page, cores: number): Promise<void> {
  await page.addInitScript((value) => Object.defineProperty(navigator, 'hardwareConcurrency', { value }), cores);
}

/** For a page or a worker, which then takes the software adapter for a real GPU. */
export function asHardware(): void {
  Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false });
}

/** Call before the worker starts. The function that it gives reads the size of the worker's wasm memory. */
export async function watchWasmMemory(page: Page): Promise<() => Promise<number>> {
  await inWorkers(page, () => {
    const instantiate = WebAssembly.instantiate.bind(WebAssembly);
    WebAssembly.instantiate = (async (bytes: BufferSource, imports: WebAssembly.Imports) => {
      const source = await instantiate(bytes, imports);
      Object.assign(self, { memory: source.instance.exports.memory });
      return source;
    }) as typeof instantiate;
  });
  return () => onlyWorker(page).evaluate<number>('memory.buffer.byteLength');
}

/** Leaves the GPU the default limits, and no optional feature. The worker's `granted` is its limits. */
export function withDefaultLimits(page: Page): Promise<void> {
  return inWorkers(page, () => {
    const request = navigator.gpu.requestAdapter.bind(navigator.gpu);
    navigator.gpu.requestAdapter = async (options) => {
      const plain = await (await request(options))?.requestDevice();
      const adapter = await request(options);
      if (!adapter || !plain) return null;
      const requestDevice = adapter.requestDevice.bind(adapter);
      adapter.requestDevice = async (descriptor) => {
        const lacking = descriptor?.requiredFeatures?.find((name) => !plain.features.has(name));
        if (lacking) throw new TypeError(`the adapter has no ${lacking}`);
        const device = await requestDevice(descriptor);
        Object.assign(self, { granted: device.limits });
        return device;
      };
      const features = { value: plain.features, configurable: true };
      return Object.defineProperties(adapter, { limits: { value: plain.limits }, features });
    };
  });
}

/** Starts counting the page's messages to its workers, and gives a way to read the count. */
export async function countMessages(page: Page): Promise<() => Promise<number>> {
  await page.addInitScript(() => {
    const counter = Object.assign(window, { messages: 0 });
    const post = Reflect.get(window.Worker.prototype, 'postMessage') as (message: unknown) => void;
    window.Worker.prototype.postMessage = function (message: unknown) {
      counter.messages++;
      post.call(this, message);
    };
  });
  return () => page.evaluate<number>('messages');
}

/** Long enough for anything that a page does at its next frames to have begun. */
export function animationFrames(page: Page, count = 30): Promise<void> {
  return page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);
}
