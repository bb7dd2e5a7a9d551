import { Resident } from '../engine/resident.ts';
import { textOf } from './expressions.ts';
import { LoadedModel } from './model.ts';
import { Sampling } from './sampling.ts';
import type { Expression, Grid, LoadOptions, MixtureInfo, PointsFrame, PointsOptions } from './types.ts';

/** An exact mixture of Gaussians in the plane, sampled by the same code as a network. */
export class Mixture extends LoadedModel<MixtureInfo> {
  sample(expression: Expression, options: PointsOptions): Sampling<PointsFrame> {
    return new Sampling(this.resident, textOf(expression), 'points', options);
  }

  /** Each cell's share of the components that the expression is true of; all 0 if there are none. */
  conjunction(expression: Expression, grid: Grid): Promise<Float32Array> {
    return this.resident.call('conjunction', [textOf(expression), grid]);
  }

  /** Each cell's share of the product of experts. */
  product(expression: Expression, guidance: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('product', [textOf(expression), guidance, grid]);
  }

  /** `ln [p(a, b|x) / (p(a|x) p(b|x))]` for the expression's two concepts; −∞ if no component has both. */
  dependence(expression: Expression, sigma: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('dependence', [textOf(expression), sigma, grid]);
  }

  /** The curl of the composed score. */
  curl(expression: Expression, guidance: number, sigma: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('curl', [textOf(expression), guidance, sigma, grid]);
  }

  /** The sliced Wasserstein distance from `x, y` pairs to a map of shares. */
  distance(points: Float32Array, shares: Float32Array, grid: Grid): Promise<number> {
    return this.resident.call('distance', [points, shares, grid]);
  }
}

/** `json` is the text of a mixture file. `swirl` adds a rotational error of that strength to each concept's score. */
export async function loadMixture(
  json: string,
  { swirl, ...options }: LoadOptions & { swirl?: number } = {},
): Promise<Mixture> {
  return new Mixture(await Resident.load({ json, swirl }, 'cpu', options));
}
