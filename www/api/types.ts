// The data that crosses the API. What comes from the engine has its type from Rust.
import type * as Rust from './generated.ts';

export type {
  Corrector,
  ExpressionNode,
  Grid,
  Method,
  MixtureInfo,
  ModelInfo,
  ObjectDescription,
  Options,
  Outcome,
  Recipe,
  Redrawing,
  Relation,
  Settings,
  Solver,
  Verdict,
  Vocabulary,
  WordMap,
} from './generated.ts';

export type Backend = 'webgpu' | 'cpu';
/** `auto` starts on the CPU, and moves to a GPU that it measures to be faster. `webgpu` takes any adapter that works. */
export type BackendChoice = Backend | 'auto';
/** A shipped model's name, the URL of a model file or of a diffusers pipeline's folder, or a model file's contents. */
export type ModelSource = string | URL | Blob | ArrayBuffer | Uint8Array;

/** Fractions of the picture's width and height, from its top left corner. */
export type Point = [x: number, y: number];

export type ConceptNode = Extract<Rust.ExpressionNode, { type: 'concept' }>;
export type Expression = string | Rust.ExpressionNode;

export interface Report extends Rust.Report {
  backend: Backend;
  /** Why the CPU ran when it was not asked for by name. */
  fallback?: string;
}

/** What each of the report's concepts did in one step. */
export interface Readout extends Rust.Readout {
  /** What each concept added to the denoised sample, row by row, with three channels to a pixel. */
  terms: Float32Array[];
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
  /** One pixel for each of the picture's. Close it when it is drawn. */
  image: ImageBitmap;
}

export interface PointsFrame extends Frame {
  /** `x, y` pairs. */
  points: Float32Array;
}

export interface SampleOptions extends Rust.Options {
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

export interface LangevinOptions {
  /** Points to move. */
  count: number;
  steps: number;
  /** 0 by default. */
  seed?: number;
  /** The centre of the unit Gaussian that the points start from; the origin by default. */
  start?: [x: number, y: number];
  /** Adds as much of the unconditional energy as makes the sum that of the product of experts. */
  background?: boolean;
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

export interface ModelOptions extends LoadOptions {
  /** `auto` by default. */
  backend?: BackendChoice;
  /** Adapters and other models, by the names that `@` gives them in an expression. */
  with?: Record<string, ModelSource>;
}
