import { Resident } from '../engine/resident.ts';
import { textOf } from './expressions.ts';
import { LoadedModel } from './model.ts';
import { checkOptions, checkValue, LOAD_OPTIONS, SAMPLE_OPTIONS } from './options.ts';
import { Sampling } from './sampling.ts';
import type { Expression, Grid, LoadOptions, MixtureInfo, PointsFrame, PointsOptions } from './types.ts';

function checked(name: string, value: number): number {
  checkValue(name, value, 'number');
  return value;
}

/** An exact mixture of Gaussians in the plane, sampled by the same code as a network. */
export class Mixture extends LoadedModel<MixtureInfo> {
  sample(expression: Expression, options: PointsOptions): Sampling<PointsFrame> {
    const given = checkOptions(options, { ...SAMPLE_OPTIONS, count: 'number' });
    checkValue('count', given.count, 'number');
    return new Sampling(this.resident, textOf(expression), 'points', given);
  }

  /** Each cell's share of the components that the expression is true of; all 0 if there are none. */
  async conjunction(expression: Expression, grid: Grid): Promise<Float32Array> {
    return this.resident.call('conjunction', [textOf(expression), grid]);
  }

  /** Each cell's share of the product of experts. */
  async product(expression: Expression, guidance: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('product', [textOf(expression), checked('guidance', guidance), grid]);
  }

  /** `ln [p(a, b|x) / (p(a|x) p(b|x))]` for the expression's two concepts; −∞ if no component has both. */
  async dependence(expression: Expression, sigma: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('dependence', [textOf(expression), checked('sigma', sigma), grid]);
  }

  /** The curl of the composed score. */
  async curl(expression: Expression, guidance: number, sigma: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('curl', [
      textOf(expression),
      checked('guidance', guidance),
      checked('sigma', sigma),
      grid,
    ]);
  }

  /** The sliced Wasserstein distance from `x, y` pairs to a map of shares. */
  async distance(points: Float32Array, shares: Float32Array, grid: Grid): Promise<number> {
    checkValue('points', points, 'object');
    checkValue('shares', shares, 'object');
    return this.resident.call('distance', [points, shares, grid]);
  }
}

/** `json` is the text of a mixture file. `swirl` adds a rotational error of that strength to each concept's score. */
export async function loadMixture(json: string, options: LoadOptions & { swirl?: number } = {}): Promise<Mixture> {
  checkValue("a mixture's JSON", json, 'string');
  const { swirl, ...rest } = checkOptions(options, { ...LOAD_OPTIONS, swirl: 'number' });
  return new Mixture(await Resident.load({ json, swirl }, 'cpu', rest));
}
