import { ConjoinError } from '../api/errors.ts';
import type { Backend, MixtureInfo } from '../api/types.ts';
import { Connection } from './connection.ts';
import { discard, moduleFile, type SourceFile } from './files.ts';
import { countGpuFault } from './gpu.ts';
import type { EngineRequests, MixtureSpec } from './protocol.ts';
import CpuWorker from './worker/cpu.ts?worker&inline';
import GpuWorker from './worker/webgpu.ts?worker&inline';

/** How long an engine outlives its last model, so that a site that swaps pages does not restart it each time. */
const LINGER_MS = 30_000;

export type ModelSpec = { file: SourceFile } | MixtureSpec;

/** One user's hold on a model in a worker. */
export interface Lease {
  engine: Engine;
  id: number;
  info: MixtureInfo;
  release(): void;
}

const engines = new Map<Backend, Engine>();

/** A worker that runs one wasm module, and the models that are loaded in it. */
export class Engine {
  readonly #connection: Connection;
  readonly #started: Promise<unknown>;
  readonly #models = new Map<unknown, { id: number; users: number; info: Promise<MixtureInfo> }>();
  #modelsOpened = 0;
  #idleTimer?: ReturnType<typeof setTimeout>;

  constructor(readonly backend: Backend) {
    const connection = new Connection(
      new { cpu: CpuWorker, webgpu: GpuWorker }[backend]({ name: `conjoin-${backend}` }),
    );
    this.#connection = connection;
    connection.signal.addEventListener('abort', () => {
      const { name, message } = connection.signal.reason as Error;
      if (backend === 'webgpu' && name === 'DeviceError') countGpuFault(message);
      engines.delete(backend);
    });
    const file = moduleFile(backend);
    this.#started = connection.send(file.read().then((wasm) => ({ method: 'start', args: [wasm] })));
    this.#started.then(
      () => this.#closeWhenIdle(),
      (error: unknown) => {
        if ((error as Error).name === 'DownloadError') discard(file);
        connection.close(error);
      },
    );
  }

  get isClosed(): boolean {
    return this.#connection.signal.aborted;
  }

  async call<Method extends keyof EngineRequests>(
    method: Method,
    args: Parameters<EngineRequests[Method]>,
    signal?: AbortSignal,
  ): Promise<ReturnType<EngineRequests[Method]>> {
    await this.#started;
    return (await this.#connection.send({ method, args }, signal)) as ReturnType<EngineRequests[Method]>;
  }

  /** For a request that frees something. It can only fail if the worker is gone, and then so is the thing. */
  notify<Method extends keyof EngineRequests>(method: Method, args: Parameters<EngineRequests[Method]>): void {
    this.call(method, args).catch(() => undefined);
  }

  async lease(spec: ModelSpec): Promise<Lease> {
    clearTimeout(this.#idleTimer);
    const key = 'file' in spec ? spec.file.key : spec;
    let model = this.#models.get(key);
    if (model === undefined) {
      const id = ++this.#modelsOpened;
      this.#models.set(key, (model = { id, users: 0, info: this.#open(id, spec) }));
    }
    const held = model;
    held.users++;
    const release = (): void => {
      if (--held.users > 0) return;
      this.#models.delete(key);
      this.notify('close', [held.id]);
      this.#closeWhenIdle();
    };
    try {
      return { engine: this, id: held.id, info: await held.info, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  async #open(id: number, spec: ModelSpec): Promise<MixtureInfo> {
    if (!('file' in spec)) return this.call('open', [id, spec]);
    const [network] = await Promise.all([spec.file.read(), this.#started]);
    return this.call('open', [id, { network }]).catch((error: unknown) => {
      if ((error as Error).name === 'ModelError') discard(spec.file);
      throw error;
    });
  }

  #closeWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    if (this.#models.size > 0) return;
    const close = (): void =>
      this.#connection.close(new ConjoinError('InvalidStateError', 'the engine was idle, and has stopped'));
    this.#idleTimer = setTimeout(close, LINGER_MS);
  }
}

/** The page's one engine for a backend, started if need be. */
export function engineFor(backend: Backend): Engine {
  const engine = engines.get(backend) ?? new Engine(backend);
  engines.set(backend, engine);
  return engine;
}

/** For work that either module can do. */
export const anyEngine = (): Engine => engines.get('cpu') ?? engines.get('webgpu') ?? engineFor('cpu');
