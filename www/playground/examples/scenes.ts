import type { Example } from './example.ts';

const RELATIONS =
  'red cube left of blue sphere AND blue sphere left of yellow cylinder AND yellow cylinder behind green cube';

export const SCENES: Example[] = [
  {
    title: 'AND',
    expression: 'red cube at (0.28, 0.62) AND blue sphere at (0.7, 0.38)',
    settings: { method: 'sum' },
    claim: 'holds',
    caption:
      'Each concept pushes the picture its own way, and `AND` adds the pushes. The model may add objects of its own.',
  },
  {
    title: 'NOT',
    expression: 'sphere at (0.5, 0.55) AND NOT red',
    claim: 'holds',
    caption: '`NOT` pushes the other way. This asks for a sphere, and steers the whole picture away from red.',
  },
  {
    title: 'Weight',
    expression: 'yellow :2',
    settings: { method: 'sum' },
    claim: 'holds',
    caption: 'A weight says how hard a concept pushes. Slide it below zero, and the yellow goes.',
  },
  {
    title: 'OR',
    expression: 'red cube at (0.5, 0.55) OR blue sphere at (0.5, 0.55)',
    view: 'seeds',
    claim: 'one side holds',
    caption:
      '`OR` settles on one side as the noise clears. Try the next seed: some give the cube, and some the sphere.',
  },
  {
    title: 'MEAN',
    expression: 'MEAN(red cube, blue sphere)',
    claim: 'holds',
    caption: '`MEAN` averages the pushes where `AND` adds them, so that together they are no stronger than one.',
  },
  {
    title: 'IN',
    expression: 'red IN (0, 0, 0.5, 1) AND blue IN (0.5, 0, 1, 1)',
    claim: 'holds',
    caption: '`IN` asks for a concept inside a box. Drag a box by its name, or resize it by its corner.',
  },
  {
    title: 'Layout',
    expression: 'green sphere left of yellow cube AND yellow cube behind purple cylinder',
    settings: { method: 'grounded' },
    claim: 'holds',
    caption:
      'Under Grounded, a plain search picks places that fit the relations, and the network is only asked for objects there.',
  },
  {
    title: 'Joint',
    expression: `ONLY (${RELATIONS})`,
    settings: { method: 'joint' },
    view: 'compare',
    claim: 'holds once',
    caption:
      'Under Joint, the network reads all the relations at once, with no sum and no search. `ONLY` allows no other object.',
  },
  {
    title: 'Relations',
    expression: RELATIONS,
    settings: { method: 'sum' },
    view: 'compare',
    claim: 'fails or has copies',
    caption:
      'Under Sum, each relation pushes without regard to the others, so one breaks or is met by a copy. Try the other methods.',
  },
  {
    title: 'Swapped attributes',
    expression: 'red cube AND blue sphere AND green cylinder AND yellow cube AND purple sphere AND cyan cylinder',
    settings: { method: 'sum' },
    view: 'seeds',
    claim: 'fails',
    caption:
      'Under Sum, no places keep six pushes apart, so a colour can land on the wrong shape, or an object go missing.',
  },
  {
    title: 'Fused objects',
    expression: 'red cube at (0.46, 0.55) AND yellow sphere at (0.54, 0.55)',
    settings: { method: 'sum' },
    view: 'why',
    claim: 'fails',
    caption: 'Under Sum, two concepts that push on the same pixels tend to make one object. Drag them apart.',
  },
];
