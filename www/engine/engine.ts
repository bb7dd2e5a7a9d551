import { ConjoinError } from '../api/errors.ts';
import type { Backend, MixtureInfo } from '../api/types.ts';
import { unheeded } from './abortable.ts';
import { Connection } from './connection.ts';
import { discard, moduleFile } from './files.ts';
import { countGpuFault } from './gpu.ts';
import { platform } from './platform.ts';
import type { EngineRequests, MixtureSpec, ModelRequests, NetworkSpec, Payload } from './protocol.ts';

/** How long an engine outlives its last model, so that a site that swaps pages does not restart it each time. */
const LINGER_MS = 30_000;
const MOST_CPU_ENGINES = 4;
/** Each engine holds its own copy of the weights, at several times the file's size. A larger model gets one. */
const MOST_COPIED_BYTES = 16e6;

/** Which of the page's engines: the GPU's, or one of the CPU's, counted from 0. */
export type Seat = 'webgpu' | number;

/** Models of the same `key` are loaded once in an engine. */
export interface ModelSpec {
  key: unknown;
  contents: Promise<NetworkSpec | MixtureSpec>;
}

/** One user's hold on a model in a worker. */
export interface Lease {
  engine: Engine;
  info: MixtureInfo;
  ask<Method extends keyof ModelRequests>(
    method: Method,
    args: Parameters<ModelRequests[Method]>,
    signal?: AbortSignal,
  ): Promise<ReturnType<ModelRequests[Method]>>;
  release(): void;
}

const engines = new Map<Seat, Engine>();

export const backendAt = (seat: Seat): Backend => (seat === 'webgpu' ? seat : 'cpu');

export function cpuSeatsFor({ network, companions }: NetworkSpec): number {
  const sizeOf = (file: Payload): number => (file instanceof Blob ? file.size : file.length);
  const size = companions.reduce((sum, [, file]) => sum + sizeOf(file), sizeOf(network));
  return size > MOST_COPIED_BYTES ? 1 : Math.min(platform.cores(), MOST_CPU_ENGINES);
}

/** A worker that runs one wasm module, and the models that are loaded in it. */
export class Engine {
  readonly backend: Backend;
  readonly #connection: Connection;
  readonly #started: Promise<unknown>;
  readonly #models = new Map<unknown, { id: number; users: number; info: Promise<MixtureInfo> }>();
  #modelsOpened = 0;
  #idleTimer?: ReturnType<typeof setTimeout>;

  constructor(seat: Seat, module: Promise<Payload>) {
    const backend = (this.backend = backendAt(seat));
    const connection = (this.#connection = new Connection(backend));
    connection.signal.addEventListener('abort', () => {
      const { name, message } = connection.signal.reason as Error;
      if (backend === 'webgpu' && name === 'DeviceError') countGpuFault(message);
      engines.delete(seat);
    });
    this.#started = connection.send(module.then((wasm) => ({ method: 'start', args: [wasm] })));
    this.#started.then(
      () => this.#closeWhenIdle(),
      (error: unknown) => {
        if ((error as Error).name === 'DownloadError') discard(moduleFile(backend));
        connection.close(error);
      },
    );
  }

  get isClosed(): boolean {
    return this.#connection.signal.aborted;
  }

  close(cause: ConjoinError): void {
    this.#connection.close(cause);
  }

  async call<Method extends keyof EngineRequests>(
    method: Method,
    args: Parameters<EngineRequests[Method]>,
    signal?: AbortSignal,
  ): Promise<ReturnType<EngineRequests[Method]>> {
    await this.#started;
    return (await this.#connection.send({ method, args }, signal)) as ReturnType<EngineRequests[Method]>;
  }

  async lease({ key, contents }: ModelSpec): Promise<Lease> {
    clearTimeout(this.#idleTimer);
    let model = this.#models.get(key);
    if (model === undefined) {
      const id = ++this.#modelsOpened;
      const info = Promise.all([contents, this.#started]).then(([file]) => this.call('open', [id, file]));
      this.#models.set(key, (model = { id, users: 0, info }));
    }
    const held = model;
    held.users++;
    const ask = (method: keyof ModelRequests, args: unknown[], signal?: AbortSignal): Promise<unknown> =>
      this.call('ask', [held.id, method, args], signal);
    const release = (): void => {
      if (--held.users > 0) return;
      this.#models.delete(key);
      // It can only fail if the worker is gone, and then so is the model.
      unheeded(this.call('close', [held.id]));
      this.#closeWhenIdle();
    };
    try {
      return { engine: this, info: await held.info, ask: ask as Lease['ask'], release };
    } catch (error) {
      release();
      throw error;
    }
  }

  #closeWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    if (this.#models.size > 0) return;
    const close = (): void => this.close(new ConjoinError('InvalidStateError', 'the engine was idle, and has stopped'));
    this.#idleTimer = platform.whenIdle(close, LINGER_MS);
  }
}

/** The page's one engine at a seat, started if need be. Its module is wanted until the signal aborts. */
export function engineAt(seat: Seat, until: AbortSignal): Engine {
  const module = moduleFile(backendAt(seat)).read(until);
  unheeded(module);
  const engine = engines.get(seat) ?? new Engine(seat, module);
  engines.set(seat, engine);
  return engine;
}

/** For work that either module can do. */
export const anyEngine = (until: AbortSignal): Engine =>
  engineAt(!engines.has(0) && engines.has('webgpu') ? 'webgpu' : 0, until);
