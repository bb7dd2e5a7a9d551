import type { Settings } from '../../api/index.ts';

export const VIEWS = ['why', 'seeds', 'compare'] as const;
export type View = (typeof VIEWS)[number];

/** What one side of the side-by-side view changes in the visitor's settings. */
export const VARIANTS = {
  sum: { method: 'sum' },
  grounded: { method: 'grounded' },
  ancestral: { solver: 'ancestral', corrector: 'none' },
  ddim: { solver: 'ddim', corrector: 'none' },
  'dpmpp-2m': { solver: 'dpmpp-2m', corrector: 'none' },
  langevin: { corrector: 'langevin' },
  'feynman-kac': { solver: 'ancestral', corrector: 'feynman-kac' },
  'best-of-4': { bestOf: 4 },
} satisfies Record<string, Partial<Settings>>;
export type Variant = keyof typeof VARIANTS;

/** Everything that a link holds. */
export interface State {
  /** A shipped model's name, or the key of a file that the visitor opened. */
  model: string;
  expression: string;
  seed: number;
  /** What is absent is the model's to choose. */
  settings: Partial<Settings>;
  view: View;
  /** Absent until the visitor chooses, because what is worth comparing depends on the model. */
  compare?: [left: Variant, right: Variant];
}

/** Only the Feynman-Kac corrector takes particles, so they go when it does. */
export function withSettings(settings: Partial<Settings>, change: Partial<Settings>): Partial<Settings> {
  const merged = { ...settings, ...change };
  return merged.corrector === 'feynman-kac' ? merged : { ...merged, particles: undefined };
}

/** The attributes of a `<conjoin-sampler>` that decide its picture, apart from the model. */
export function pictureAttributes({ expression, seed, settings }: State): Record<string, string | undefined> {
  const { method, guidance, steps, solver, corrector, particles, bestOf } = settings;
  const values = { expression, seed, method, guidance, steps, solver, corrector, particles, 'best-of': bestOf };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value?.toString()]));
}

export const withoutAbsent = (record: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(Object.entries(record).filter((entry): entry is [string, string] => entry[1] !== undefined));
