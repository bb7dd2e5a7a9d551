// What the peer's graph is fed: the conditioning and the schedule, described a second time.
import { OBJECTS, type PlacedObject } from '../../www/bench/workload.ts';
import { type Card, firstSigma } from './model-file.ts';

export const FIELDS = 4;
const NOISE_FEATURES = 16;
const WORD_SLOTS = 6;
const PLACED_SLOT = 1;
const SPOT_RADIUS = 0.8;

export type Layout = 'NCHW' | 'NHWC';

export interface Input {
  dims: number[];
  values: Float32Array<ArrayBuffer>;
}

export type InputName = keyof ReturnType<PeerInputs['all']>;

/** The unconditional row has no object. */
type Row = PlacedObject | undefined;

const input = (dims: number[], values: ArrayLike<number>): Input => ({ dims, values: Float32Array.from(values) });

/** Swaps the axes of a matrix that has this many columns. */
export function transposed(values: ArrayLike<number>, columns: number): Float32Array {
  const rows = values.length / columns;
  return Float32Array.from(values, (_, at) => values[(at % rows) * columns + Math.floor(at / rows)] ?? NaN);
}

function noiseFeatures(sigma: number): number[] {
  const angles = Array.from({ length: NOISE_FEATURES / 2 }, (_, index) => 0.35 * (index + 1) * Math.log(sigma));
  return angles.flatMap((angle) => [Math.sin(angle) / 2, Math.cos(angle) / 2]);
}

function fieldsAt(x: number, y: number, side: number, row: Row): number[] {
  const radii = row ? (Math.hypot(x - row.centre[0], y - row.centre[1]) * side) / SPOT_RADIUS : Infinity;
  return [1, 3 * x - 1.5, 3 * y - 1.5, radii < 5 ? 4 * Math.exp(-(radii ** 2) / 2) : 0];
}

export class PeerInputs {
  readonly #rows: Row[];

  constructor(
    private readonly card: Card,
    concepts: number,
    private readonly layout: Layout,
  ) {
    this.#rows = [undefined, ...OBJECTS.slice(0, concepts)];
  }

  /** The inputs of a picture's first step. `samples` runs pixel by pixel, as Conjoin's do. */
  all(samples: Float32Array = new Float32Array(3 * this.card.architecture.size ** 2)) {
    const { architecture, sampling } = this.card;
    const { size, patch } = architecture;
    const rows = this.#rows;
    const share = (row: Row): number => (row ? sampling.guidance : 1 - sampling.guidance * (rows.length - 1));
    return {
      samples:
        this.layout === 'NHWC' ? input([1, size, size, 3], samples) : input([1, 3, size, size], transposed(samples, 3)),
      shares: input([1, rows.length], rows.map(share)),
      sharedFine: this.#fields(size / patch, [undefined]),
      sharedCoarse: this.#fields(size / patch / 2, [undefined]),
      conceptFine: this.#fields(size / patch, rows),
      conceptCoarse: this.#fields(size / patch / 2, rows),
      ...this.ofStep(0, 1),
    };
  }

  /** The inputs that change from step to step. */
  ofStep(step: number, steps: number): Record<'features' | 'noiseFeatures' | 'gain' | 'keep', Input> {
    const [first, last] = [firstSigma(this.card), this.card.sampling.sigmas[1]];
    const level = (at: number): number => (at === steps ? 0 : first * (last / first) ** (at / Math.max(steps - 1, 1)));
    const sigma = level(step);
    const features = this.#rows.flatMap((row) => [...noiseFeatures(sigma), ...this.#words(row)]);
    return {
      features: input([this.#rows.length, features.length / this.#rows.length], features),
      noiseFeatures: input([1, NOISE_FEATURES], noiseFeatures(sigma)),
      gain: input([1], [1 / Math.hypot(sigma, this.card.pixels.spread)]),
      keep: input([1], [level(step + 1) / sigma]),
    };
  }

  /** Each slot has a place for every colour, "any colour", every shape and "any shape". */
  #words(row: Row): number[] {
    const { colours, shapes } = this.card.vocabulary;
    const slot = colours.length + shapes.length + 2;
    const words = Array<number>(4 * Math.ceil((WORD_SLOTS * slot) / 4)).fill(0);
    if (row) {
      words[PLACED_SLOT * slot + colours.indexOf(row.colour)] = 1;
      words[PLACED_SLOT * slot + colours.length + 1 + shapes.indexOf(row.shape)] = 1;
    }
    return words;
  }

  #fields(side: number, rows: Row[]): Input {
    const centres = Array.from({ length: side }, (_, cell) => (cell + 0.5) / side);
    const maps = rows.map((row) => centres.flatMap((y) => centres.flatMap((x) => fieldsAt(x, y, side, row))));
    if (this.layout === 'NHWC') return input([rows.length, side ** 2, FIELDS], maps.flat());
    const planes = maps.flatMap((map) => [...transposed(map, FIELDS)]);
    return input([rows.length, FIELDS, side ** 2], planes);
  }
}
