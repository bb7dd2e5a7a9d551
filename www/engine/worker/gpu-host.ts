import type { Engine, Job, Model } from '../../../pkg/cpu/conjoin.js';
import type { ModelRequests, Payload } from '../protocol.ts';
import { checkCanvas } from './canvas-check.ts';
import { claimTimestamps, Device } from './device.ts';
import { Host } from './host.ts';

/** What the WebGPU module's engine has besides. */
interface GpuEngine extends Engine {
  device(): GPUDevice;
  shaders(model: Model): Promise<string[]>;
  tuningShaders(model: Model): Promise<string[]>;
  testJob(model: Model): Job;
  tune(model: Model): Promise<void>;
}

/** The worker's side of the WebGPU engine. */
export class GpuHost extends Host {
  #device!: Device;
  /** What a wait for the device costs when it has nothing to do. It is measured with the first model. */
  #latency?: number;

  override async start(wasm: Payload): Promise<void> {
    claimTimestamps(navigator.gpu);
    await super.start(wasm);
    this.#device = new Device((this.screen.engine as GpuEngine).device());
  }

  override ask(id: number, method: keyof ModelRequests, args: unknown[]): unknown {
    return this.#device.attend(() => super.ask(id, method, args));
  }

  protected override prepare(model: Model): Promise<number> {
    const engine = this.screen.engine as GpuEngine;
    return this.#device.attend(async () => {
      const { pipelines } = this.#device;
      if (this.#latency === undefined) {
        await pipelines.compile(await engine.tuningShaders(model));
        await engine.tune(model);
      }
      await pipelines.compile(await engine.shaders(model));
      if (this.#latency !== undefined) return this.#latency;
      await checkCanvas(engine.testJob(model), this.screen);
      await engine.settle();
      const began = performance.now();
      await engine.settle();
      return (this.#latency = performance.now() - began);
    });
  }
}
