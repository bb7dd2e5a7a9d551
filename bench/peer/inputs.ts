// What the peer's graph is fed: the conditioning and the schedule, described a second time.
import type { Point } from '../../www/api/types.ts';
import type { Card, ImportedCard, OwnCard } from './card.ts';
import { type Condition, conditionsOf, dense } from './workload.ts';

export const FIELDS = 4;
const NOISE_FEATURES = 16;
const SPOT_RADIUS = 0.8;

export type Layout = 'NCHW' | 'NHWC';

export interface Input {
  dims: number[];
  values: Float32Array<ArrayBuffer>;
}

export type Inputs = Record<string, Input>;

const input = (dims: number[], values: ArrayLike<number>): Input => ({ dims, values: Float32Array.from(values) });
const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** Swaps the axes of a matrix that has this many columns. */
export function transposed(values: ArrayLike<number>, columns: number): Float32Array {
  const rows = values.length / columns;
  return Float32Array.from(values, (_, at) => values[(at % rows) * columns + Math.floor(at / rows)] ?? NaN);
}

function fieldsAt(x: number, y: number, side: number, spot?: Point): number[] {
  const radii = spot ? (Math.hypot(x - spot[0], y - spot[1]) * side) / SPOT_RADIUS : Infinity;
  return [1, 3 * x - 1.5, 3 * y - 1.5, radii < 5 ? 4 * Math.exp(-(radii ** 2) / 2) : 0];
}

function ownLevel({ architecture, pixels, sampling }: OwnCard, rows: Condition[], sigma: number): Inputs {
  const angles = range(NOISE_FEATURES / 2).map((index) => 0.35 * (index + 1) * Math.log(sigma));
  const noise = angles.flatMap((angle) => [Math.sin(angle) / 2, Math.cos(angle) / 2]);
  const features = rows.flatMap(({ summary }) => [...noise, ...dense(summary, architecture.alphabet.summary)]);
  const { guidance: full, late_sigma: late = 0, late_guidance: eased = full } = sampling;
  const guidance = sigma < late ? Math.min(full, eased) : full;
  const shares = rows.map((_, row) => (row > 0 ? guidance : 1 - guidance * (rows.length - 1)));
  return {
    shares: input([1, rows.length], shares),
    features: input([rows.length, features.length / rows.length], features),
    noiseFeatures: input([1, NOISE_FEATURES], noise),
    gain: input([1], [1 / Math.hypot(sigma, pixels.spread)]),
  };
}

/** For linear betas, and sines before cosines whose frequencies end at 1/10,000. */
function importedLevel({ unet, scheduler }: ImportedCard, sigma: number): Inputs {
  const { beta_start: start, beta_end: end, num_train_timesteps: count } = scheduler;
  let [kept, below, timestep] = [1, -Infinity, 0];
  for (const step of range(count)) {
    kept *= 1 - start - ((end - start) * step) / (count - 1);
    const level = Math.log(1 / kept - 1) / 2;
    if (step > 0 && Math.log(sigma) > below) timestep = step - 1 + (Math.log(sigma) - below) / (level - below);
    below = level;
  }
  const half = (unet.block_out_channels[0] ?? NaN) / 2;
  const angles = range(half).map((index) => timestep * 1e-4 ** (index / (half - 1)));
  return {
    waves: input([1, 2 * half], [...angles.map(Math.sin), ...angles.map(Math.cos)]),
    gain: input([1], [1 / Math.hypot(sigma, 1)]),
    sigma: input([1], [sigma]),
  };
}

export class PeerInputs {
  readonly #rows: Condition[];
  private readonly card: Card;
  private readonly layout: Layout;

  constructor(card: Card, concepts: number, layout: Layout) {
    this.card = card;
    this.layout = layout;
    this.#rows = 'unet' in card ? [] : conditionsOf(card, concepts);
  }

  /** The inputs of a picture's first step. `samples` runs pixel by pixel, as Conjoin's do. */
  all(samples: Float32Array = new Float32Array(3 * this.card.size ** 2)): Inputs & { samples: Input } {
    const { size } = this.card;
    return {
      samples:
        this.layout === 'NHWC' ? input([1, size, size, 3], samples) : input([1, 3, size, size], transposed(samples, 3)),
      ...('unet' in this.card ? {} : this.#ofConcepts(this.card)),
      ...this.ofStep(0, 1),
    };
  }

  /** The inputs that change from step to step. */
  ofStep(step: number, steps: number): Inputs {
    const { card } = this;
    const [first, last] = card.sampling.sigmas;
    const level = (at: number): number => (at === steps ? 0 : first * (last / first) ** (at / Math.max(steps - 1, 1)));
    const sigma = level(step);
    return {
      ...('unet' in card ? importedLevel(card, sigma) : ownLevel(card, this.#rows, sigma)),
      keep: input([1], [level(step + 1) / sigma]),
    };
  }

  #ofConcepts({ architecture: { patch, widths }, size }: OwnCard): Inputs {
    const rows = this.#rows;
    const inputs: Inputs = {};
    for (const level of widths.keys()) {
      inputs[`sharedFields${level}`] = this.#fields((size / patch) >> level, rows.slice(0, 1));
      inputs[`conceptFields${level}`] = this.#fields((size / patch) >> level, rows);
    }
    return inputs;
  }

  #fields(side: number, rows: Condition[]): Input {
    const centres = range(side).map((cell) => (cell + 0.5) / side);
    const maps = rows.map(({ spot }) => centres.flatMap((y) => centres.flatMap((x) => fieldsAt(x, y, side, spot))));
    if (this.layout === 'NHWC') return input([rows.length, side ** 2, FIELDS], maps.flat());
    const planes = maps.flatMap((map) => [...transposed(map, FIELDS)]);
    return input([rows.length, FIELDS, side ** 2], planes);
  }
}
