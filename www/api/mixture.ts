import { Resident } from '../engine/resident.ts';
import { textOf } from './expressions.ts';
import { LoadedModel } from './model.ts';
import { checkOptions, checkValue, LOAD_OPTIONS, SAMPLE_OPTIONS } from './options.ts';
import { Sampling } from './sampling.ts';
import type {
  Expression,
  Grid,
  LangevinOptions,
  LoadOptions,
  MixtureInfo,
  PointsFrame,
  PointsOptions,
} from './types.ts';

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

  /** The composed score in each cell, as `x, y` pairs. */
  async score(expression: Expression, guidance: number, sigma: number, grid: Grid): Promise<Float32Array> {
    return this.resident.call('score', [
      textOf(expression),
      checked('guidance', guidance),
      checked('sigma', sigma),
      grid,
    ]);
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

  /** Langevin moves on the summed noise-free energies: `x, y` pairs at the start, and then after each step. */
  async langevin(expression: Expression, options: LangevinOptions): Promise<Float32Array[]> {
    const kinds = { count: 'number', steps: 'number', seed: 'number', start: 'object', background: 'boolean' } as const;
    const { count, steps, seed = 0, start = [0, 0], background = false } = checkOptions(options, kinds);
    const chains = { count: checked('count', count), steps: checked('steps', steps), seed, start };
    const path = await this.resident.call('langevin', [textOf(expression), chains, background]);
    return Array.from({ length: steps + 1 }, (_, step) => path.subarray(2 * count * step, 2 * count * (step + 1)));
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
