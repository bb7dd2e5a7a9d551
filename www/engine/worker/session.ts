import type { Engine, Job, Model } from '../../../pkg/cpu/conjoin.js';
import type {
  ExpressionNode,
  Grid,
  LangevinOptions,
  Preview,
  Readout,
  Recipe,
  Redrawing,
  Verdict,
  WordMap,
} from '../../api/types.ts';
import type {
  Answers,
  Entry,
  Handout,
  JobSpec,
  ModelRequests,
  Pieces,
  Share,
  Stride,
  WindowPredictions,
  WorkerFrame,
} from '../protocol.ts';
import type { Pace } from './pace.ts';

export interface Screen {
  engine: Engine;
  canvas: OffscreenCanvas;
}

/** The first also pays for buffers, and only the fastest counts. */
const TIMED_STEPS = 4;

const progress = (job: Job): [done: number, total: number] => [...job.progress()] as [number, number];

async function readOut(job: Job): Promise<Readout> {
  const { terms, ...rest } = (await job.readout()) as Omit<Readout, 'terms'> & { terms: Float32Array };
  const length = terms.length / rest.strengths.length;
  return { ...rest, terms: rest.strengths.map((_, index) => terms.subarray(index * length, (index + 1) * length)) };
}

/** One loaded model, and its jobs. */
export class Session implements Answers<ModelRequests> {
  readonly #jobs = new Map<number, Job>();
  #answer?: Float32Array;
  private readonly model: Model;
  private readonly screen: Screen;
  private readonly pace: Pace;

  constructor(model: Model, screen: Screen, pace: Pace) {
    this.model = model;
    this.screen = screen;
    this.pace = pace;
  }

  parse(text: string): ExpressionNode {
    return this.model.parse(text) as ExpressionNode;
  }

  redrawing(recipe: Recipe): Redrawing {
    return this.model.redrawing(recipe) as Redrawing;
  }

  async check(other?: Float32Array): Promise<ReturnType<ModelRequests['check']>> {
    const answer = (this.#answer ??= await this.model.answer());
    return { answer, agrees: this.model.agrees(answer, other) };
  }

  async time({ expression, settings: { method, guidance } }: JobSpec): Promise<number> {
    const job = this.model.start(expression, { method, guidance, steps: TIMED_STEPS }, 0, 1);
    const times = [];
    while (times.length < TIMED_STEPS) {
      const began = performance.now();
      await job.step();
      this.#draw(job, 'guess').close();
      await this.screen.engine.settle();
      times.push(performance.now() - began);
    }
    job.free();
    // Timers are coarse.
    return Math.max(Math.min(...times), 0.1);
  }

  async advance(spec: JobSpec, from: number, stride: Stride): Promise<WorkerFrame> {
    const job = this.#job(spec);
    if (stride.entry && progress(job)[0] === from) job.adopt(...stride.entry);
    const [done, steps] = progress(job);
    const report = (): WorkerFrame['report'] => job.report() as WorkerFrame['report'];
    const passesPerStep = (report().passes * spec.count) / steps;
    // `from` is beyond `done` if an earlier worker was lost, and behind it if two calls overlapped.
    const wanted = Math.max(from, done) + (stride.steps ?? this.pace.steps(passesPerStep));
    const step = Math.max(done, Math.min(wanted, stride.until ?? steps, steps));

    const began = performance.now();
    for (let next = done; next < step; next++) await job.step();
    const image = stride.show === 'noise' || stride.show === 'guess' ? this.#draw(job, stride.show) : undefined;
    // Waiting keeps the GPU's queue short, and is where a lost device shows.
    await this.screen.engine.settle();
    if (step > done) this.pace.record((step - done) * passesPerStep, performance.now() - began);

    const frame: WorkerFrame = { step, steps, sigma: job.sigma(), report: report() };
    if (image) frame.image = image;
    if (stride.show === 'points') frame.points = await job.samples();
    if (stride.readouts) frame.readout = await readOut(job);
    return frame;
  }

  pieces(spec: JobSpec): Pieces {
    const job = this.#job(spec);
    const { bestOf, steps } = (job.report() as WorkerFrame['report']).settings;
    return { windows: job.windows(), candidates: bestOf, steps };
  }

  async handOut(spec: JobSpec, step: number, workers: number): Promise<Handout | undefined> {
    const job = this.#job(spec);
    const [done, steps] = progress(job);
    if (step !== done || done === steps) return undefined;
    const ends = [...job.shares(workers)];
    return {
      state: (await job.state()) as Handout['state'],
      shares: ends.map((end, index) => [ends[index - 1] ?? 0, end]),
    };
  }

  async predictShare(
    spec: JobSpec,
    step: number,
    share: Share,
    state?: Float32Array,
  ): Promise<WindowPredictions | undefined> {
    const job = this.#job(spec);
    if (state) job.follow(step, state);
    if (progress(job)[0] !== step) return undefined;
    const [denoised, logits] = await job.predictShare(...share);
    return { denoised, logits } as WindowPredictions;
  }

  async gatherShare(spec: JobSpec, step: number, share: Share, predictions: WindowPredictions): Promise<void> {
    const job = this.#job(spec);
    if (progress(job)[0] === step && job.gather(...share, predictions.denoised, predictions.logits)) await job.step();
  }

  async drawCandidate(twin: JobSpec, candidate: number): Promise<Entry | undefined> {
    const [job, { steps }] = [this.#job(twin), this.pieces(twin)];
    if (Math.floor(progress(job)[0] / steps) !== candidate) job.turnTo(candidate);
    await this.advance(twin, 0, { readouts: false, until: (candidate + 1) * steps });
    return job.entry() as Entry | undefined;
  }

  lifts(spec: JobSpec): Promise<Float32Array> {
    return this.#job(spec).lifts();
  }

  verdicts(spec: JobSpec, ofSampled: boolean): Promise<Verdict[]> {
    return this.#job(spec).verdicts(ofSampled) as Promise<Verdict[]>;
  }

  attention(spec: JobSpec): Promise<WordMap[]> {
    return this.#job(spec).attention() as Promise<WordMap[]>;
  }

  png(spec: JobSpec): Promise<Uint8Array<ArrayBuffer>> {
    return this.#job(spec).png() as Promise<Uint8Array<ArrayBuffer>>;
  }

  endJob(id: number): void {
    this.#jobs.get(id)?.free();
    this.#jobs.delete(id);
  }

  conjunction(text: string, grid: Grid): Float32Array {
    return this.model.conjunction(text, grid);
  }

  product(text: string, guidance: number, grid: Grid): Float32Array {
    return this.model.product(text, guidance, grid);
  }

  dependence(text: string, sigma: number, grid: Grid): Float32Array {
    return this.model.dependence(text, sigma, grid);
  }

  score(text: string, guidance: number, sigma: number, grid: Grid): Float32Array {
    return this.model.score(text, guidance, sigma, grid);
  }

  langevin(text: string, chains: LangevinOptions, background: boolean): Float32Array {
    return this.model.langevin(text, chains, background);
  }

  curl(text: string, guidance: number, sigma: number, grid: Grid): Float32Array {
    return this.model.curl(text, guidance, sigma, grid);
  }

  distance(points: Float32Array, shares: Float32Array, grid: Grid): number {
    return this.model.distance(points, shares, grid);
  }

  close(): void {
    for (const job of this.#jobs.values()) job.free();
    this.model.free();
  }

  #draw(job: Job, preview: Preview): ImageBitmap {
    this.screen.engine.draw(job, preview === 'noise');
    return this.screen.canvas.transferToImageBitmap();
  }

  #job({ id, expression, settings, seed, count }: JobSpec): Job {
    const job = this.#jobs.get(id) ?? this.model.start(expression, settings, seed, count);
    this.#jobs.set(id, job);
    return job;
  }
}
