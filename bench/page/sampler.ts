/** An engine with the model loaded, which samples one picture at a time. */
export interface Sampler {
  /** The peer starts from `samples`. Conjoin draws its own, the same for every module. */
  start(concepts: number, steps: number, samples?: Float32Array): Promise<void> | void;
  /** Resolves when the device has finished them. */
  advance(steps: number): Promise<void>;
  /** Pixel by pixel. */
  samples(): Promise<Float32Array>;
}

export interface Lap {
  /** Both for one step. */
  milliseconds: number;
  dispatches: number;
  samples: Float32Array;
}

let dispatches = 0;

/** Call once, before any engine starts. */
export function countDispatches(): void {
  const { prototype } = GPUComputePassEncoder;
  for (const method of ['dispatchWorkgroups', 'dispatchWorkgroupsIndirect'] as const) {
    const counting = new Proxy(Reflect.get(prototype, method), {
      apply(dispatch, pass, args) {
        dispatches++;
        Reflect.apply(dispatch, pass, args);
      },
    });
    Reflect.set(prototype, method, counting);
  }
}

export async function lap(sampler: Sampler, steps: number): Promise<Lap> {
  dispatches = 0;
  const began = performance.now();
  await sampler.advance(steps);
  const milliseconds = (performance.now() - began) / steps;
  return { milliseconds, dispatches: dispatches / steps, samples: await sampler.samples() };
}
