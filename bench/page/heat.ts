// Engines take turns on one thread, with no pause. A shared machine's core is often slow just after it wakes, which
// would weigh most on the engine with the shortest turns.
import type { Sampler } from './sampler.ts';

export interface Result {
  /** Of a step, on average along the whole path: a network may take its late steps faster. */
  milliseconds: number;
  dispatches: number;
  /** The largest from the reference's samples, after any lap. */
  difference: number;
}

export interface Heat {
  /** The others start from the noise of the first. */
  samplers: Sampler[];
  /** The index of the one that the others are compared with. */
  reference: number;
  concepts: number;
  laps: number;
  stepsPerLap: number;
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

const largestGap = (values: Float32Array, expected?: Float32Array): number =>
  values.reduce((largest, value, at) => Math.max(largest, Math.abs(value - (expected?.[at] ?? NaN))), 0);

/** A result for each sampler. */
export async function runHeat({ samplers, reference, concepts, laps, stepsPerLap }: Heat): Promise<Result[]> {
  const [[own, ...others], steps] = [samplers as [Sampler, ...Sampler[]], laps * stepsPerLap];
  await own.start(concepts, 1 + steps);
  const noise = await own.samples();
  for (const sampler of others) await sampler.start(concepts, 1 + steps, noise.slice());
  // A picture's first step makes its buffers and sessions.
  for (const sampler of samplers) await sampler.advance(1);

  const lanes = samplers.map((sampler) => ({ sampler, time: 0, dispatches: 0, path: [] as Float32Array[] }));
  for (let lap = 0; lap < laps; lap++) {
    for (const lane of lap % 2 === 0 ? lanes : lanes.toReversed()) {
      dispatches = 0;
      const began = performance.now();
      await lane.sampler.advance(stepsPerLap);
      lane.time += performance.now() - began;
      lane.dispatches = Math.max(lane.dispatches, dispatches);
      lane.path.push((await lane.sampler.samples()).slice());
    }
  }
  return lanes.map((lane) => ({
    milliseconds: lane.time / steps,
    dispatches: lane.dispatches / stepsPerLap,
    difference: Math.max(...lane.path.map((samples, lap) => largestGap(samples, lanes[reference]?.path[lap]))),
  }));
}
