/** Each sampling setting, as `number` or as the texts that it may be. */
export const SETTINGS = {
  steps: 'number',
  guidance: 'number',
  method: ['sum', 'grounded'],
  solver: ['ancestral', 'ddim', 'dpmpp-2m'],
  corrector: ['none', 'langevin', 'feynman-kac'],
  particles: 'number',
  bestOf: 'number',
} as const;
