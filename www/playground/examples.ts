// Every example on the page. A failure must show on most seeds, so check these whenever the weights change:
//   conjoin sample EXPRESSION --method sum --count 16 --out sheet.png
//   conjoin eval --expression EXPRESSION --method sum --tasks 20
import type { Settings } from '../api/types.ts';
import type { OpenModel } from './state/library.ts';
import type { State, View } from './state/state.ts';

export interface Example {
  title: string;
  /** In canonical form. */
  expression: string;
  caption: string;
  seed?: number;
  /** The model's own, where absent. */
  settings?: Partial<Settings>;
  /** The view that makes its point. */
  view?: View;
  isFailure?: true;
}

const FIRST: Example = {
  title: 'AND',
  expression: 'red cube at (0.28, 0.62) AND blue sphere at (0.7, 0.38)',
  caption:
    'Each concept pushes the picture its own way, and `AND` adds the pushes. The model may add objects of its own.',
};

export const SCENES: Example[] = [
  FIRST,
  {
    title: 'NOT',
    expression: 'sphere at (0.5, 0.55) AND NOT red :3',
    caption: '`NOT` pushes the other way. This asks for a sphere, and steers the whole picture away from red.',
  },
  {
    title: 'Weight',
    expression: 'yellow :2',
    settings: { method: 'sum' },
    caption: 'A weight says how hard a concept pushes. Slide it up for more yellow, and below zero for less.',
  },
  {
    title: 'OR',
    expression: 'red cube at (0.5, 0.55) OR blue sphere at (0.5, 0.55)',
    view: 'seeds',
    caption:
      '`OR` settles on one side as the noise clears. Try the next seed: some give the cube, and some the sphere.',
  },
  {
    title: 'MEAN',
    expression: 'MEAN(red sphere at (0.5, 0.55), blue sphere at (0.5, 0.55))',
    caption: '`MEAN` averages the pushes, so it looks for something between the two. Move a weight to tip the balance.',
  },
  {
    title: 'IN',
    expression: 'red :2 IN (0, 0, 0.5, 1) AND blue :2 IN (0.5, 0, 1, 1)',
    settings: { method: 'sum' },
    caption: '`IN` lets a concept push only inside a box. Drag a box by its name, or resize it by its corner.',
  },
  {
    title: 'Layout',
    expression: 'green sphere left of yellow cube AND yellow cube behind purple cylinder',
    settings: { method: 'grounded' },
    caption:
      'Here a plain search picks places that fit the relations, and the network is only asked for objects at those places.',
  },
  {
    title: 'Relations',
    expression:
      'red cube left of blue sphere AND blue sphere left of yellow cylinder AND yellow cylinder left of green cube AND green cube left of purple sphere',
    settings: { method: 'sum' },
    view: 'compare',
    isFailure: true,
    caption:
      'Five objects in order? Each relation pushes without regard to the others, so one breaks or is met by a copy. Switch to Grounded.',
  },
  {
    title: 'Swapped attributes',
    expression: 'red cube AND blue sphere AND green cylinder AND yellow cube AND purple sphere AND cyan cylinder',
    settings: { method: 'sum' },
    view: 'seeds',
    isFailure: true,
    caption:
      'With no places to keep six pushes apart, a colour often lands on the wrong shape, or an object goes missing.',
  },
  {
    title: 'Fused objects',
    expression: 'red cube at (0.46, 0.55) AND yellow sphere at (0.54, 0.55)',
    settings: { method: 'sum' },
    view: 'why',
    isFailure: true,
    caption: 'Two concepts that push on the same pixels tend to make one object that is neither. Drag them apart.',
  },
];

/** One example of each operator, on three labels as they are typed. */
export const labelExamples = (first: string, second: string, third: string): Example[] => [
  {
    title: 'AND',
    expression: `${first} AND ${second}`,
    caption: 'Each label pushes the picture its own way, and `AND` adds the pushes.',
  },
  {
    title: 'NOT',
    expression: `${first} AND NOT ${second}`,
    caption: '`NOT` pushes the other way, away from a label.',
  },
  {
    title: 'Weight',
    expression: `${third} :2`,
    caption: 'A weight says how hard a label pushes. Below zero, it pushes away.',
  },
  {
    title: 'OR',
    expression: `${second} OR ${third}`,
    view: 'seeds',
    caption: '`OR` asks for either, and settles on one side as the noise clears. Try the next seed.',
  },
  {
    title: 'MEAN',
    expression: `MEAN(${first}, ${second}, ${third})`,
    caption: '`MEAN` averages the pushes, so that together they are no stronger than one.',
  },
  {
    title: 'IN',
    expression: `${third} IN (0, 0, 1, 0.5)`,
    caption: '`IN` lets a label push only inside a box. Drag the box by its name, or resize it by its corner.',
  },
];

export const FACES = labelExamples('smiling', 'glasses', 'hat');

export function examplesFor({ key, labels, model }: OpenModel): Example[] {
  if (key === 'scenes') return SCENES;
  if (key === 'faces') return FACES;
  // The failures were only checked on the shipped weights.
  if (model.info.vocabulary.kind === 'scenes') return SCENES.filter(({ isFailure }) => !isFailure);
  const [first, second = first, third = first] = labels;
  return first && second && third ? labelExamples(first, second, third) : [];
}

/** All that an example sets. Its caption was checked on this very picture. */
export const stateOf = ({
  expression,
  seed = 0,
  settings = {},
  view,
}: Omit<Example, 'title' | 'caption'>): Pick<State, 'expression' | 'seed' | 'settings' | 'compare'> & {
  view?: View;
} => ({
  expression,
  seed,
  settings,
  compare: undefined,
  ...(view && { view }),
});

/** What a visitor with no link arrives at. */
export const OPENING: State = { model: 'scenes', view: 'why', ...stateOf(FIRST) };
