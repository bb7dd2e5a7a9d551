import type { Settings } from '../api/types.ts';
import { shortest } from './state/state.ts';

/** Every setting that ran, so that two different runs never read alike. */
export function describeSettings({ method, guidance, steps, solver, corrector, particles, bestOf }: Settings): string {
  const parts = [
    `The ${method} method`,
    `guidance ${shortest(guidance)}`,
    `${steps} ${steps === 1 ? 'step' : 'steps'} of the ${solver} solver`,
    corrector !== 'none' && `the ${corrector} corrector`,
    corrector === 'feynman-kac' && `${particles} particles`,
    bestOf > 1 && `best of ${bestOf}`,
  ];
  return parts.filter(Boolean).join(', ');
}
