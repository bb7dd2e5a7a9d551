// The two ways in which the lab moves particles, as a series of frames.
import type { Mixture } from '../api/mixture.ts';
import type { LangevinOptions, Settings } from '../api/types.ts';
import type { Turn } from './follower.ts';

export const PARTICLES = 3000;
export const STEPS = 300;

/** The article is about the plain sum, so that is the `method` unless a figure names another. */
export interface Journey extends Partial<Pick<Settings, 'guidance' | 'solver' | 'corrector' | 'method'>> {
  expression: string;
  seed: number;
  /** With this, the particles make Langevin moves on the noise-free energies, and there is no diffusion. */
  energies?: Pick<LangevinOptions, 'start' | 'background'>;
}

export interface Moment {
  points: Float32Array;
  /** From 1 to `STEPS`. */
  step: number;
  sigma: number;
  /** Scores computed for each finished particle, by diffusion. */
  passes?: number;
}

/** Without `isAnimated`, only the last moment is sure to come. */
export async function* travel(mixture: Mixture, journey: Journey, turn: Turn): AsyncGenerator<Moment> {
  const { expression, seed, guidance, solver, corrector, method = 'sum', energies } = journey;
  const { signal, isAnimated } = turn;
  const size = { count: PARTICLES, steps: STEPS, seed };
  if (energies) {
    const path = await mixture.langevin(expression, { ...size, ...energies });
    for (const [step, points] of [...path.entries()].slice(isAnimated ? 1 : -1)) {
      if (isAnimated) await new Promise(requestAnimationFrame);
      signal.throwIfAborted();
      yield { points, step, sigma: 0 };
    }
    return;
  }
  const options = { ...size, guidance, solver, corrector, method, signal, stepsPerFrame: isAnimated ? 1 : undefined };
  for await (const { points, step, sigma, report } of mixture.sample(expression, options)) {
    yield { points, step, sigma, passes: report.passes };
  }
}
