import { SETTINGS } from '../../api/generated.ts';
import type { Method, Settings } from '../../api/types.ts';
import { attributeOf } from '../../widget/attributes.ts';

export const VIEWS = ['why', 'seeds', 'compare'] as const;
export type View = (typeof VIEWS)[number];

/** What one side of the side-by-side view changes in the visitor's settings. */
export const VARIANTS = {
  sum: { method: 'sum' },
  logic: { method: 'logic' },
  grounded: { method: 'grounded' },
  joint: { method: 'joint' },
  ancestral: { solver: 'ancestral', corrector: 'none' },
  ddim: { solver: 'ddim', corrector: 'none' },
  'dpmpp-2m': { solver: 'dpmpp-2m', corrector: 'none' },
  langevin: { corrector: 'langevin' },
  'feynman-kac': { solver: 'ancestral', corrector: 'feynman-kac' },
  'best-of-4': { bestOf: 4 },
} satisfies Record<string, Partial<Settings>> & Record<Method, { method: Method }>;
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

const SETTING_NAMES = Object.keys(SETTINGS) as (keyof Settings)[];

/** Settings are in single precision, and some links hold 2.3 as 2.299999952316284. This gives 2.3 again. */
function shortest(value: number): number {
  const candidates = Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}

/** The settings alone, as a person would write them. */
export const settingsIn = (source: Partial<Settings>): Partial<Settings> =>
  Object.fromEntries(
    SETTING_NAMES.map((name) => [
      name,
      typeof source[name] === 'number' && SETTINGS[name] === 'number' ? shortest(source[name]) : source[name],
    ]),
  );

/** The attributes of a `<conjoin-sampler>` that decide its picture, apart from the model. */
export const pictureAttributes = ({ expression, seed, settings }: State): Record<string, string | undefined> => ({
  expression,
  seed: String(seed),
  ...Object.fromEntries(SETTING_NAMES.map((name) => [attributeOf(name), settings[name]?.toString()])),
});

export const withoutAbsent = (record: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(Object.entries(record).filter((entry): entry is [string, string] => entry[1] !== undefined));
