import { abortable } from '../engine/abortable.ts';
import { platform } from '../engine/platform.ts';
import type { JobSpec, ModelRequests, Show, Stride } from '../engine/protocol.ts';
import type { Resident } from '../engine/resident.ts';
import { ConjoinError, oneOf } from './errors.ts';
import type { Frame, PictureFrame, PointsOptions, Verdict, WordMap } from './types.ts';

let jobsMade = 0;

/**
 * One sample on its way from noise. Iterating gives at most one frame for each animation frame, and computes only
 * when asked for the next. The seed decides everything, so a new worker can replay what a lost one had done.
 */
export class Sampling<Shown extends Frame> implements AsyncIterable<Shown> {
  protected readonly job: JobSpec;
  protected readonly life = new AbortController();
  readonly #stride: Stride;
  #step = 0;
  #isDone = false;
  protected readonly resident: Resident;

  constructor(
    resident: Resident,
    expression: string,
    show: Show,
    { seed = 0, count, signal, readouts = false, stepsPerFrame, ...settings }: PointsOptions,
  ) {
    this.resident = resident;
    if (stepsPerFrame !== undefined && !(Number.isInteger(stepsPerFrame) && stepsPerFrame > 0)) {
      throw new ConjoinError('SettingsError', `stepsPerFrame must be a whole number from 1 up, not ${stepsPerFrame}`);
    }
    this.#stride = { show, readouts, steps: stepsPerFrame ?? (readouts ? 1 : undefined) };
    this.job = { id: ++jobsMade, expression, settings, seed, count, isWatched: this.#stride.steps !== undefined };
    this.life.signal.addEventListener('abort', () => resident.endJob(this.job.id));
    for (const owner of [resident.signal, signal]) {
      if (owner?.aborted) this.life.abort(owner.reason);
      owner?.addEventListener('abort', () => this.life.abort(owner.reason), { signal: this.life.signal });
    }
  }

  /** Leaving the loop before the last frame disposes of the sampling. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Shown, void> {
    try {
      for (let due: Promise<unknown> = Promise.resolve(); !this.#isDone;) {
        await abortable(due, this.life.signal);
        // Asked for first, so that a worker slower than the screen never waits for it.
        due = platform.nextFrame();
        yield await this.#advance(this.#stride);
      }
    } finally {
      if (!this.#isDone) this.dispose();
    }
  }

  /** Takes the remaining steps without waiting for the screen, and gives the last frame. */
  async finish(): Promise<Shown> {
    await this.#complete();
    return this.#advance(this.#stride);
  }

  /** Finishes, and gives the model's estimate for each of the report's concepts: above 0 if it holds. */
  async lifts(): Promise<number[]> {
    return [...(await this.askFinished('lifts', [this.job]))];
  }

  /** Finishes, and gives the model's own verdict on each concept: of the expression as typed, or of the report's. */
  async verdicts(of: 'typed' | 'sampled' = 'typed'): Promise<Verdict[]> {
    return this.askFinished('verdicts', [this.job, oneOf('the concepts', of, ['typed', 'sampled']) === 'sampled']);
  }

  /** Frees the worker's memory. A finished sampling keeps it until then, to answer further questions. */
  dispose(): void {
    this.life.abort(new ConjoinError('InvalidStateError', 'this sampling has been disposed of'));
  }

  protected async askFinished<Question extends keyof ModelRequests>(
    question: Question,
    args: Parameters<ModelRequests[Question]>,
  ): Promise<ReturnType<ModelRequests[Question]>> {
    await this.#complete();
    return this.resident.call(question, args, { job: this.job.id, signal: this.life.signal });
  }

  /** Goes in slices, between which an abort or another sampling gets its turn. */
  async #complete(): Promise<void> {
    while (!this.#isDone) await this.#advance({ readouts: false });
  }

  async #advance(stride: Stride): Promise<Shown> {
    const frame = await this.resident.advance(this.job, this.#step, stride, this.life.signal);
    this.#step = frame.step;
    this.#isDone = frame.step === frame.steps;
    return frame as Frame as Shown;
  }
}

export class PictureSampling extends Sampling<PictureFrame> {
  /** Finishes, and gives a map of where the model looked for each word that names something, if it reads words. */
  attention(): Promise<WordMap[]> {
    return this.askFinished('attention', [this.job]);
  }

  /** Finishes, and gives the picture as a PNG that carries its recipe. */
  async png(): Promise<Blob> {
    return new Blob([await this.askFinished('png', [this.job])], { type: 'image/png' });
  }
}
