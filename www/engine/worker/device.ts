// The browser's side of the WebGPU device that burn runs on, and what real browsers need done about it.
import { ConjoinError } from '../../api/errors.ts';
import { Pipelines } from './pipelines.ts';

const TIMESTAMPS = 'timestamp-query';
const NUDGE_MS = 4;

/** burn's runtime does not start on an adapter without this feature, although it uses it only when it profiles. */
export function claimTimestamps(gpu: GPU): void {
  const requestAdapter = gpu.requestAdapter.bind(gpu);
  gpu.requestAdapter = async (options) => {
    const adapter = await requestAdapter(options);
    if (adapter === null || adapter.features.has(TIMESTAMPS)) return adapter;
    const requestDevice = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = ({ requiredFeatures = [], ...rest } = {}) =>
      requestDevice({ ...rest, requiredFeatures: requiredFeatures.filter((name) => name !== TIMESTAMPS) });
    const features = new Set([TIMESTAMPS]);
    adapter.features.forEach((name) => features.add(name));
    return Object.defineProperty(adapter, 'features', { value: features });
  };
}

export class Device {
  readonly pipelines: Pipelines;
  /** The first fault that the browser reported. WebGPU goes on quietly after one, with wrong numbers. */
  #fault?: string;
  private readonly device: GPUDevice;

  constructor(device: GPUDevice) {
    this.device = device;
    this.pipelines = new Pipelines(device);
    // wgpu sets `onuncapturederror`, which Safari 26 does not have.
    device.addEventListener('uncapturederror', ({ error }) => (this.#fault ??= error.message));
    void device.lost.then(({ message }) => (this.#fault ??= `it was lost. ${message}`));
  }

  /** Does work that waits for the GPU, and rejects if the device has gone wrong. */
  async attend<Result>(work: () => Result): Promise<Awaited<Result>> {
    // Firefox looks for finished work only every 100 ms, and at each submission.
    const nudger = setInterval(() => this.device.queue.submit([]), NUDGE_MS);
    try {
      const result = await work();
      if (this.#fault !== undefined) throw new ConjoinError('DeviceError', `the GPU failed: ${this.#fault}`);
      return result;
    } finally {
      clearInterval(nudger);
    }
  }
}
