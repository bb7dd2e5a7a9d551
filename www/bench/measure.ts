// Times a step through the public API, as a page that embeds Conjoin would get it.
import type { Model } from '../api/model.ts';
import type { Backend } from '../api/types.ts';
import { median } from './figures.ts';
import { expressionOf, SETTINGS } from './workload.ts';

/** Long enough to hide the one wait for the device. */
const RUN_MS = 500;
const MAX_STEPS = 1024;
const ROUNDS = 3;

/** In milliseconds. Rejects if any step ran on another backend than the one that is named. */
export async function timeStep(model: Model, backend: Backend, concepts: number, signal: AbortSignal): Promise<number> {
  async function run(steps: number): Promise<number> {
    const began = performance.now();
    const sampling = model.sample(expressionOf(concepts), { ...SETTINGS, steps, stepsPerFrame: steps, signal });
    for await (const { image, report } of sampling) {
      image.close();
      if (report.backend !== backend) throw new Error(report.fallback);
    }
    sampling.dispose();
    return performance.now() - began;
  }

  // The first run pays for buffers and for compiling.
  await run(1);
  let steps = 1;
  while (steps < MAX_STEPS && (await run(steps)) < RUN_MS) steps *= 2;
  const runs = [];
  while (runs.length < ROUNDS) runs.push(await run(steps));
  return median(runs) / steps;
}
