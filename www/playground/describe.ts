import type { Settings } from '../api/types.ts';

/** Every setting that ran, so that two different runs never read alike. */
export function describeSettings(settings: Settings): string {
  const { method, guidance, steps, firstSigma, solver, corrector, particles, bestOf } = settings;
  const parts = [
    `The ${method} method`,
    `guidance ${guidance}`,
    `${steps} ${steps === 1 ? 'step' : 'steps'} of the ${solver} solver from noise ${firstSigma}`,
    corrector !== 'none' && `the ${corrector} corrector`,
    corrector === 'feynman-kac' && `${particles} particles`,
    bestOf > 1 && `best of ${bestOf}`,
  ];
  return parts.filter(Boolean).join(', ');
}
