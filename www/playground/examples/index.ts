// The examples of each model. `npm run examples` writes seeds.json, and must be run when they or the weights change.
import type { OpenModel } from '../state/library.ts';
import type { State } from '../state/state.ts';
import { type Example, isFailure } from './example.ts';
import { FACES, labelExamples } from './labels.ts';
import { SCENES } from './scenes.ts';
import seeds from './seeds.json' with { type: 'json' };
import { STORYBOOK } from './storybook.ts';

export const SHIPPED_EXAMPLES: Record<string, Example[]> = { storybook: STORYBOOK, scenes: SCENES, faces: FACES };

/** For each shipped model and title, the first seed whose picture bears out the caption. */
export const SEEDS: Record<string, Record<string, number>> = seeds;

export function examplesFor({ key, labels, model: { info } }: OpenModel): Example[] {
  const suiting = (examples: Example[] = []): Example[] =>
    examples.filter(({ settings }) => info.methods.includes(settings?.method ?? 'sum'));
  if (key in SHIPPED_EXAMPLES) return suiting(SHIPPED_EXAMPLES[key]);
  const [first, second = first, third = first] = labels;
  if (first && second && third) return labelExamples(first, second, third);
  // The failures were only checked on the shipped weights, and the adapters are for those.
  return suiting(SHIPPED_EXAMPLES[info.vocabulary.kind]).filter((it) => !isFailure(it) && !it.expression.includes('@'));
}

/** All that an example sets. With none, the expression is empty. */
export const stateOf = (model: string, example: Example | undefined, view: State['view']): State => ({
  model,
  expression: example?.expression ?? '',
  seed: SEEDS[model]?.[example?.title ?? ''] ?? 0,
  settings: example?.settings ?? {},
  view: example?.view ?? view,
  compare: undefined,
});

/** What a visitor with no link arrives at. */
export const OPENING = stateOf('storybook', STORYBOOK[0], 'why');
