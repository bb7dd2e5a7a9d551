// The data that crosses the API. Most of it mirrors a Rust type of the same name.

export type Backend = 'webgpu' | 'cpu';
/** `auto` starts on the CPU, and moves to a GPU that it measures to be faster. `webgpu` takes any adapter that works. */
export type BackendChoice = Backend | 'auto';
/** A shipped model's name, a URL, or a model file's contents. */
export type ModelSource = string | URL | Blob | ArrayBuffer | Uint8Array;

export type Method = 'sum' | 'grounded';
export type Solver = 'ancestral' | 'ddim' | 'dpmpp-2m';
export type Corrector = 'none' | 'langevin' | 'feynman-kac';

export interface Settings {
  steps: number;
  guidance: number;
  method: Method;
  solver: Solver;
  corrector: Corrector;
  particles: number;
  bestOf: number;
}

export type Vocabulary =
  | { kind: 'scenes'; colours: string[]; shapes: string[]; range: [number, number] }
  | { kind: 'labels'; labels: string[] };

export interface MixtureInfo {
  vocabulary: Vocabulary;
  defaults: Pick<Settings, 'steps' | 'guidance' | 'method'> & { sigmas: [first: number, last: number] };
  /** The SHA-256 of the model file. */
  hash: string;
}

export interface ModelInfo extends MixtureInfo {
  /** Pictures are this many pixels wide and high. */
  size: number;
}

/** Fractions of the picture's width and height, from its top left corner. */
export type Point = [x: number, y: number];
export type Relation = 'left of' | 'right of' | 'in front of' | 'behind';

/** A part that is absent accepts any. */
export interface ObjectDescription {
  text: string;
  colour?: string;
  shape?: string;
}

/** Has a `label`; or a `subject`, alone, with a `point`, or with a `relation` and its `object`. */
export interface ConceptNode {
  type: 'concept';
  text: string;
  label?: string;
  subject?: ObjectDescription;
  point?: Point;
  relation?: Relation;
  object?: ObjectDescription;
}

/** Every `text` is the canonical form of the node that it is on. */
export type ExpressionNode =
  | ConceptNode
  | { type: 'and' | 'or' | 'mean'; text: string; terms: ExpressionNode[] }
  | { type: 'not'; text: string; term: ExpressionNode }
  | { type: 'weight'; text: string; term: ExpressionNode; weight: number }
  | { type: 'box'; text: string; term: ExpressionNode; from: Point; to: Point };

export type Expression = string | ExpressionNode;

export interface Report {
  /** The canonical form of what was asked for. */
  expression: string;
  /** What the scores are summed over. Grounding makes it differ from `expression`. */
  sampled: string;
  /** The concepts of `sampled`, in the order of read-outs and lifts. */
  concepts: string[];
  seed: number;
  /** The seed that gives the kept candidate with no best-of. */
  chosenSeed: number;
  settings: Settings;
  /** Predictions for each finished sample: one for the unconditional and one for each concept, at every evaluation. */
  passes: number;
  backend: Backend;
  /** Why the CPU ran when it was not asked for by name. */
  fallback?: string;
}

/** What each of the report's concepts did in one step. */
export interface Readout {
  sigma: number;
  /** What each concept added to the denoised sample, row by row, with three channels to a pixel. */
  terms: Float32Array[];
  /** The Euclidean length of each term. */
  strengths: number[];
  /** The cosine between each pair of terms: 0 where they do not interfere. */
  cosines: number[][];
}

export interface Frame {
  /** Steps done, out of `steps`. */
  step: number;
  steps: number;
  /** The noise level that the sample is at. */
  sigma: number;
  report: Report;
  readout?: Readout;
}

export interface PictureFrame extends Frame {
  /** At the model's size. Close it when it is drawn. */
  image: ImageBitmap;
}

export interface PointsFrame extends Frame {
  /** `x, y` pairs. */
  points: Float32Array;
}

export interface SampleOptions extends Partial<Settings> {
  /** 0 by default. */
  seed?: number;
  signal?: AbortSignal;
  /** By default, as many as fit; with `readouts`, 1. */
  stepsPerFrame?: number;
  /** Adds a `readout` to each frame. On WebGPU that costs a readback. */
  readouts?: boolean;
}

/** What an unfinished frame shows: the noisy sample, or the model's guess at the finished picture. */
export type Preview = 'noise' | 'guess';

export interface PictureOptions extends SampleOptions {
  /** `noise` by default. */
  preview?: Preview;
}

export interface PointsOptions extends SampleOptions {
  /** Points to draw. */
  count: number;
}

/** In bytes. `total` is 0 while it is unknown. */
export interface LoadProgress {
  loaded: number;
  total: number;
}

export interface LoadOptions {
  signal?: AbortSignal;
  onProgress?: (progress: LoadProgress) => void;
}

/** What a saved PNG says about how it was made. */
export interface Recipe {
  expression: string;
  seed: number;
  /** Pictures in the file, of consecutive seeds. */
  count: number;
  settings: Settings;
  /** The SHA-256 of the model file. */
  model: string;
}

/** `cells` × `cells` squares from `-reach` to `reach`. A map over it runs row by row from the top left. */
export interface Grid {
  reach: number;
  cells: number;
}
