import type { Example } from './example.ts';

/** One example of each operator, on three labels as they are typed. */
export const labelExamples = (first: string, second: string, third: string): Example[] => [
  {
    title: 'AND',
    expression: `${first} AND ${second}`,
    claim: 'holds',
    caption: 'Each label pushes the picture its own way, and `AND` adds the pushes.',
  },
  {
    title: 'NOT',
    expression: `${first} AND NOT ${second}`,
    claim: 'holds',
    caption: '`NOT` pushes the other way, away from a label.',
  },
  {
    title: 'Weight',
    expression: `${third} :2`,
    claim: 'holds',
    caption: 'A weight says how hard a label pushes. Below zero, it pushes away.',
  },
  {
    title: 'OR',
    expression: `${second} OR ${third}`,
    settings: { method: 'logic' },
    view: 'seeds',
    claim: 'one side holds',
    caption: '`OR` asks for one, the other or both. Try the next seed.',
  },
  {
    title: 'MEAN',
    expression: `MEAN(${first}, ${second}, ${third})`,
    claim: 'holds',
    caption: '`MEAN` averages the pushes, so that together they are no stronger than one.',
  },
  {
    title: 'IN',
    expression: `${third} IN (0, 0, 1, 0.5)`,
    claim: 'holds',
    caption: '`IN` lets a label push only inside a box. Drag the box by its name, or resize it by its corner.',
  },
];

/** The judge of faces reads whole pictures, so it could not check a box. */
export const FACES = labelExamples('smiling', 'glasses', 'hat').filter(({ title }) => title !== 'IN');
