// What the page and an engine's worker say to each other. A worker is sent one request at a time.
import type { Fault } from '../api/errors.ts';
import type {
  Backend,
  ExpressionNode,
  Frame,
  Grid,
  LangevinOptions,
  MixtureInfo,
  Options,
  Preview,
  Recipe,
  Redrawing,
  Report,
  Verdict,
  WordMap,
} from '../api/types.ts';

/** A file's contents. A string is gzip in base64, which is left to the worker because it is slow to unpack. */
export type Payload = Uint8Array | Blob | string;

export interface NetworkSpec {
  network: Payload;
  /** The adapters and other models that go with it, by name. */
  companions: [name: string, file: Payload][];
}

export interface MixtureSpec {
  json: string;
  swirl?: number;
}

/** All that is needed to start a job, sent with every request so that a new worker can take it up. */
export interface JobSpec {
  id: number;
  expression: string;
  settings: Options;
  seed: number;
  count: number;
  /** Its frames show chosen steps, so no other worker may take a candidate off its hands. */
  isWatched?: boolean;
}

/** What a job has that several workers can share. */
export interface Pieces {
  windows: number;
  candidates: number;
  /** Of each candidate. */
  steps: number;
}

/** A finished candidate of best-of. */
export type Entry = [values: Float32Array, lifts: Float32Array];

/** Part of one step of a canvas: some windows, or some rows of one. */
export type Share = [first: number, end: number];

export interface Handout {
  /** The samples that the step starts from. */
  state: Float32Array<ArrayBuffer>;
  /** In the order in which they are to be claimed. */
  shares: Share[];
}

export interface WindowPredictions {
  denoised: Float32Array<ArrayBuffer>;
  logits: Float32Array;
}

export type Show = Preview | 'points';

export interface Stride {
  /** As many as fit in a frame, if absent. */
  steps?: number;
  show?: Show;
  readouts: boolean;
  /** The step at which it stops at the latest. */
  until?: number;
  /** In place of its steps, the candidate that starts here. */
  entry?: Entry;
}

export interface WorkerFrame extends Omit<Frame, 'report'> {
  report: Omit<Report, 'backend'>;
  image?: ImageBitmap;
  points?: Float32Array;
}

/** Requests about one loaded model. Each is sent with the model's id in front of its arguments. */
export interface ModelRequests {
  parse(text: string): ExpressionNode;
  redrawing(recipe: Recipe): Redrawing;
  /** This device's answer, and whether it agrees with another or else with the known answer, if there is one. */
  check(other?: Float32Array): { answer: Float32Array; agrees?: boolean };
  /** The milliseconds that a step of a job like this one takes, drawn and waited for. */
  time(job: JobSpec): number;
  advance(job: JobSpec, from: number, stride: Stride): WorkerFrame;
  pieces(job: JobSpec): Pieces;
  /** What some workers need to share this step, if it is the job's next. */
  handOut(job: JobSpec, step: number, workers: number): Handout | undefined;
  /** Part of that step's work, if it is the job's next. A twin is brought to the step by being given its state. */
  predictShare(job: JobSpec, step: number, share: Share, state?: Float32Array): WindowPredictions | undefined;
  /** Takes that step once it has been given every share. */
  gatherShare(job: JobSpec, step: number, share: Share, predictions: WindowPredictions): void;
  /** Takes as many of a candidate's steps as fit in a frame. After the last, there is an entry. */
  drawCandidate(twin: JobSpec, candidate: number): Entry | undefined;
  lifts(job: JobSpec): Float32Array;
  verdicts(job: JobSpec, ofSampled: boolean): Verdict[];
  attention(job: JobSpec): WordMap[];
  png(job: JobSpec): Uint8Array<ArrayBuffer>;
  endJob(id: number): void;
  conjunction(text: string, grid: Grid): Float32Array;
  product(text: string, guidance: number, grid: Grid): Float32Array;
  dependence(text: string, sigma: number, grid: Grid): Float32Array;
  score(text: string, guidance: number, sigma: number, grid: Grid): Float32Array;
  langevin(text: string, chains: LangevinOptions, background: boolean): Float32Array;
  curl(text: string, guidance: number, sigma: number, grid: Grid): Float32Array;
  distance(points: Float32Array, shares: Float32Array, grid: Grid): number;
}

export interface EngineRequests {
  start(wasm: Payload): void;
  open(id: number, model: NetworkSpec | MixtureSpec): MixtureInfo;
  close(id: number): void;
  ask(id: number, method: keyof ModelRequests, args: unknown[]): unknown;
  readRecipe(png: Payload): Recipe;
  /** `conversion` is the JSON of Rust's `Conversion`. Only the CPU's module can. */
  convert(file: Payload, conversion: string): Uint8Array;
  /** A PNG of pictures of consecutive seeds, from their RGBA one after another, and the PNG of the first. */
  sheet(pixels: Uint8Array, width: number, height: number, first: Uint8Array): Uint8Array;
}

/** An implementation of some requests, which may take its time over any of them. */
export type Answers<Requests> = {
  [Method in keyof Requests]: Requests[Method] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : never;
};

export interface Request {
  method: keyof EngineRequests;
  args: unknown[];
}

export type Reply = { result: unknown } | { fault: Fault };

export interface EngineWorker {
  postMessage(request: Request, transfer: ArrayBuffer[]): void;
  terminate(): void;
}

/** All that differs between a browser and Node. */
export interface Platform {
  cores(): number;
  gpu(): GPU | undefined;
  /** Resolves when the screen can show another picture. */
  nextFrame(): Promise<void>;
  /** A timer that keeps no process alive. */
  whenIdle(action: () => void, delay: number): ReturnType<typeof setTimeout>;
  /** The absolute URL of what a user gave as the place of a file. */
  locate(source: string): string;
  fetch(url: string, options: RequestInit): Promise<Response>;
  startWorker(
    backend: Backend,
    listeners: { onReply: (reply: Reply) => void; onFailure: (cause: Error) => void },
  ): EngineWorker;
}
