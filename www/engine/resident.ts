import { ConjoinError } from '../api/errors.ts';
import type { Backend, BackendChoice, LoadOptions, MixtureInfo, Report } from '../api/types.ts';
import { abortable, unheeded } from './abortable.ts';
import { Crew, type Lead } from './crew.ts';
import { downloadEvents, progressOf } from './downloads.ts';
import { cpuSeatsFor, type Lease, type ModelSpec, type Seat } from './engine.ts';
import { discard, moduleFile, type SourceFile } from './files.ts';
import { objectionToGpu } from './gpu.ts';
import { GpuObjection, Leases } from './leases.ts';
import type { JobSpec, MixtureSpec, ModelRequests, Payload, Stride, WorkerFrame } from './protocol.ts';
import { freestSeat, running } from './seats.ts';
import { gpuShare } from './trial.ts';

const UNTRIED = 'WebGPU has not been timed yet';

export interface NetworkFiles {
  file: SourceFile;
  companions: [name: string, file: SourceFile][];
}

function specOf({ file, companions }: NetworkFiles, until: AbortSignal): ModelSpec {
  const keys = [file.key, ...companions.flatMap(([name, { key }]) => [name, key])];
  const shared = keys.every((key) => typeof key === 'string') ? JSON.stringify(keys) : keys;
  const others = Promise.all(
    companions.map(async ([name, it]): Promise<[string, Payload]> => [name, await it.read(until)]),
  );
  const contents = Promise.all([file.read(until), others]).then(([network, companions]) => ({ network, companions }));
  return { key: companions.length === 0 ? file.key : shared, contents };
}

/** A model that stays loaded, and decides which worker runs each of its jobs. When a worker dies, it takes a new one. */
export class Resident {
  info!: MixtureInfo;
  readonly #life = new AbortController();
  readonly #leases: Leases;
  readonly #seats = new Map<number, Seat>();
  readonly #crews = new Map<number, Crew>();
  #cpuSeats = 1;
  #isOnGpu = false;
  /** Why it is not on the GPU, although that was allowed. */
  #fallback?: string;
  #awaitsTrial = false;
  /** The GPU's time as a share of the CPU's, once measured. */
  #gpuShare = 1;
  private readonly source: NetworkFiles | MixtureSpec;

  private constructor(source: NetworkFiles | MixtureSpec) {
    this.source = source;
    const spec = 'file' in source ? specOf(source, this.signal) : { key: source, contents: Promise.resolve(source) };
    // The download starts while the adapter is looked for. The engine reports its failure.
    unheeded(spec.contents.then((it) => (this.#cpuSeats = 'network' in it ? cpuSeatsFor(it) : 1)));
    this.#leases = new Leases(spec, this.signal);
  }

  static async load(
    source: Resident['source'],
    choice: BackendChoice,
    { signal, onProgress }: LoadOptions,
  ): Promise<Resident> {
    signal?.throwIfAborted();
    const resident = new Resident(source);
    const files = 'file' in source ? [source.file, ...source.companions.map(([, file]) => file)] : [];
    const urls = [...files, moduleFile('cpu')].flatMap((file) => file.urls);
    if (choice === 'webgpu') urls.push(...moduleFile('webgpu').urls);
    const report = (): void => onProgress?.(progressOf(urls));
    downloadEvents.addEventListener('progress', report);
    try {
      await abortable(resident.#moveIn(choice), signal);
      return resident;
    } catch (error) {
      if (error instanceof ConjoinError && error.name === 'ModelError') files.forEach(discard);
      resident.dispose();
      throw error;
    } finally {
      downloadEvents.removeEventListener('progress', report);
    }
  }

  /** Where the next job will run. */
  get backend(): Backend {
    return this.#isOnGpu ? 'webgpu' : 'cpu';
  }

  get parallel(): number {
    return this.#isOnGpu ? 1 : this.#cpuSeats;
  }

  /** Aborts when the model is disposed of. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  /** A request about a job goes to the worker that has it. */
  async call<Method extends keyof ModelRequests>(
    method: Method,
    args: Parameters<ModelRequests[Method]>,
    { job, signal = this.signal }: { job?: number; signal?: AbortSignal } = {},
  ): Promise<ReturnType<ModelRequests[Method]>> {
    for (let cpuCrashes = 0; ;) {
      signal.throwIfAborted();
      const lease = await abortable(this.#leaseFor(job), signal);
      try {
        return await lease.ask(method, args, signal);
      } catch (error) {
        // A GPU that keeps failing gives way to the CPU. One crash there may be another request's doing.
        if (!lease.engine.isClosed || (lease.engine.backend === 'cpu' && ++cpuCrashes > 1)) throw error;
      }
    }
  }

  async advance(
    job: JobSpec,
    from: number,
    stride: Stride,
    signal: AbortSignal,
  ): Promise<WorkerFrame & { report: Report }> {
    signal.throwIfAborted();
    const { id } = job;
    if (!this.#seats.has(id)) this.#seat(id, this.#isOnGpu ? 'webgpu' : freestSeat(this.#cpuSeats));
    const lead: Lead = (method, args) => this.call(method, args, { job: id, signal });
    const advanced = this.#crewOf(job, lead)?.advance(from, stride) ?? lead('advance', [job, from, stride]);
    const frame = await advanced.catch((error: unknown) => {
      this.#rest(id);
      throw error;
    });
    const ran = this.#seats.get(id) === 'webgpu' ? 'webgpu' : 'cpu';
    const report = { ...frame.report, backend: ran, fallback: ran === 'cpu' ? this.#whyCpu() : undefined } as const;
    if (this.#awaitsTrial) void this.#tryGpu(job);
    if (frame.step === frame.steps) this.#rest(id);
    // The GPU would have to replay the steps so far.
    else if (ran === 'cpu' && this.#isOnGpu && this.#gpuShare < 1 - frame.step / frame.steps) this.#seat(id, 'webgpu');
    return { ...frame, report };
  }

  endJob(job: number): void {
    const seat = this.#seats.get(job);
    if (seat !== undefined) this.#leases.ifHeld(seat, (lease) => lease.ask('endJob', [job]));
    this.#seats.delete(job);
    this.#rest(job);
  }

  dispose(): void {
    this.#life.abort(new ConjoinError('InvalidStateError', 'this model has been disposed of'));
  }

  async #moveIn(choice: BackendChoice): Promise<void> {
    this.#isOnGpu = choice === 'webgpu';
    const objection = choice === 'auto' ? objectionToGpu(choice) : undefined;
    this.info = (await this.#leaseFor()).info;
    if (choice !== 'auto') return;
    this.#fallback = await objection;
    this.#awaitsTrial = this.#fallback === undefined;
  }

  /** Only an unfinished job of several windows or candidates has one, and only on the CPU. */
  #crewOf(job: JobSpec, lead: Lead): Crew | undefined {
    const { width, height, bestOf } = job.settings;
    const hasPieces = width !== undefined || height !== undefined || (bestOf ?? 1) > 1;
    if (hasPieces && this.parallel > 1 && running.has(job.id) && !this.#crews.has(job.id)) {
      this.#crews.set(job.id, new Crew(job, lead, this.#leases, this.parallel));
    }
    return this.#crews.get(job.id);
  }

  /** The job takes no more steps where it is. */
  #rest(job: number): void {
    running.delete(job);
    this.#crews.get(job)?.dismiss();
    this.#crews.delete(job);
  }

  #whyCpu(): string | undefined {
    return this.#fallback ?? (this.#awaitsTrial || this.#isOnGpu ? UNTRIED : undefined);
  }

  #seat(job: number, seat: Seat): void {
    this.endJob(job);
    this.#seats.set(job, seat);
    if ('file' in this.source) running.set(job, seat);
  }

  async #leaseFor(job?: number): Promise<Lease> {
    const seat = (job === undefined ? undefined : this.#seats.get(job)) ?? (this.#isOnGpu ? 'webgpu' : 0);
    try {
      return await this.#leases.at(seat);
    } catch (error) {
      if (!(error instanceof GpuObjection)) throw error;
      [this.#isOnGpu, this.#fallback] = [false, error.message];
      if (job !== undefined && this.#seats.has(job)) this.#seat(job, freestSeat(this.#cpuSeats));
      return this.#leaseFor(job);
    }
  }

  /** Nothing waits for this: the CPU goes on drawing while the GPU's module arrives and its shaders compile. */
  async #tryGpu(job: JobSpec): Promise<void> {
    [this.#awaitsTrial, this.#fallback] = [false, UNTRIED];
    try {
      this.#gpuShare = await gpuShare(this.#leases, this.info.hash, job);
      this.#isOnGpu = this.#gpuShare < 1;
      const slower = `WebGPU took ${this.#gpuShare.toFixed(1)} times as long as the CPU for a step`;
      this.#fallback = this.#isOnGpu ? undefined : slower;
    } catch (error) {
      this.#fallback = (error as Error).message;
    }
    if (!this.#isOnGpu) this.#leases.release('webgpu');
  }
}
