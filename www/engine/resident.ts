import { ConjoinError } from '../api/errors.ts';
import type { Backend, BackendChoice, LoadOptions, MixtureInfo } from '../api/types.ts';
import { abortable } from './abortable.ts';
import { downloadEvents, progressOf } from './downloads.ts';
import { engineFor, type Lease, type ModelSpec } from './engine.ts';
import { moduleFile } from './files.ts';
import { distrustGpu, objectionToGpu } from './gpu.ts';
import type { ModelRequests } from './protocol.ts';

type Home = Lease & { fallback?: string };

/** Loads a model on the best backend that works. `onTry` hears of each one that is tried. */
async function findHome(spec: ModelSpec, choice: BackendChoice, onTry?: (backend: Backend) => void): Promise<Home> {
  let fallback = choice === 'cpu' ? undefined : await objectionToGpu(choice);
  if (choice !== 'cpu' && fallback === undefined) {
    onTry?.('webgpu');
    const engine = engineFor('webgpu');
    try {
      return await engine.lease(spec);
    } catch (error) {
      if (!engine.isClosed) throw error;
      fallback = (error as Error).message;
      if ((error as Error).name === 'DeviceError') distrustGpu(fallback);
    }
  }
  onTry?.('cpu');
  return { ...(await engineFor('cpu').lease(spec)), fallback };
}

function vacate(home: Promise<Home>): void {
  home.then((lease) => lease.release()).catch(() => undefined);
}

/** A model that stays loaded: when its worker dies, it moves to a new one. */
export class Resident {
  readonly #life = new AbortController();
  #home: Home;
  #move?: Promise<Home>;

  private constructor(
    private readonly spec: ModelSpec,
    private readonly choice: BackendChoice,
    home: Home,
  ) {
    this.#home = home;
  }

  static async load(spec: ModelSpec, choice: BackendChoice, { signal, onProgress }: LoadOptions): Promise<Resident> {
    signal?.throwIfAborted();
    const urls = 'file' in spec ? [...spec.file.urls] : [];
    const report = (): void => onProgress?.(progressOf(urls));
    // The download starts while the adapter is looked for. The engine reports its failure.
    const contents = 'file' in spec ? spec.file.read() : undefined;
    contents?.catch(() => undefined);
    const started = 'file' in spec && contents ? { file: { ...spec.file, read: () => contents } } : spec;
    const home = findHome(started, choice, (backend) => {
      urls.push(...moduleFile(backend).urls);
      if (!signal?.aborted) downloadEvents.addEventListener('progress', report);
    });
    try {
      return new Resident(started, choice, await abortable(home, signal));
    } catch (error) {
      vacate(home);
      throw error;
    } finally {
      downloadEvents.removeEventListener('progress', report);
    }
  }

  get info(): MixtureInfo {
    return this.#home.info;
  }

  get backend(): Backend {
    return this.#home.engine.backend;
  }

  get fallback(): string | undefined {
    return this.#home.fallback;
  }

  /** Aborts when the model is disposed of. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  async call<Method extends keyof ModelRequests>(
    method: Method,
    args: Parameters<ModelRequests[Method]>,
    signal = this.signal,
  ): Promise<ReturnType<ModelRequests[Method]>> {
    for (let cpuCrashes = 0; ;) {
      signal.throwIfAborted();
      const { engine, id } = this.#home.engine.isClosed ? await abortable(this.#relocate(), signal) : this.#home;
      try {
        return (await engine.call('ask', [id, method, args], signal)) as ReturnType<ModelRequests[Method]>;
      } catch (error) {
        // A GPU that keeps failing gives way to the CPU. One crash there may be another request's doing.
        if (!engine.isClosed || (engine.backend === 'cpu' && ++cpuCrashes > 1)) throw error;
      }
    }
  }

  endJob(job: number): void {
    this.#home.engine.notify('ask', [this.#home.id, 'endJob', [job]]);
  }

  dispose(): void {
    if (this.signal.aborted) return;
    this.#life.abort(new ConjoinError('InvalidStateError', 'this model has been disposed of'));
    vacate(this.#move ?? Promise.resolve(this.#home));
  }

  #relocate(): Promise<Home> {
    return (this.#move ??= findHome(this.spec, this.choice)
      .then((home) => (this.#home = home))
      .finally(() => (this.#move = undefined)));
  }
}
