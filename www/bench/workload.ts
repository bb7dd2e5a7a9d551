// What the bench page and `npm run bench` both sample.
import { and, at } from '../api/expressions.ts';
import type { Point, SampleOptions } from '../api/types.ts';

export interface PlacedObject {
  colour: string;
  shape: string;
  centre: Point;
}

export const OBJECTS: PlacedObject[] = [
  { colour: 'red', shape: 'cube', centre: [0.25, 0.6] },
  { colour: 'blue', shape: 'sphere', centre: [0.7, 0.4] },
  { colour: 'green', shape: 'cylinder', centre: [0.6, 0.75] },
  { colour: 'yellow', shape: 'sphere', centre: [0.2, 0.3] },
  { colour: 'purple', shape: 'cube', centre: [0.45, 0.2] },
  { colour: 'cyan', shape: 'cylinder', centre: [0.8, 0.2] },
  { colour: 'red', shape: 'sphere', centre: [0.8, 0.8] },
  { colour: 'blue', shape: 'cube', centre: [0.3, 0.8] },
];

export const CONCEPT_COUNTS = [1, 3, 8];

/** The paper's rule and a solver that draws no noise, so that another engine can take the very same steps. */
export const SETTINGS = { method: 'sum', solver: 'ddim' } as const satisfies SampleOptions;

export function expressionOf(concepts: number): string {
  return and(...OBJECTS.slice(0, concepts).map(({ colour, shape, centre }) => at(`${colour} ${shape}`, centre)));
}
