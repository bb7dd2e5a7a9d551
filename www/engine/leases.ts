import { ConjoinError } from '../api/errors.ts';
import { unheeded } from './abortable.ts';
import { engineAt, type Lease, type ModelSpec, type Seat } from './engine.ts';
import { distrustGpu, objectionToGpu } from './gpu.ts';

const STALE =
  'the model file does not reproduce its own known answer, by which a GPU is checked: it was changed after it was written';

/** The GPU cannot be used, through no fault of the model's. The message says why. */
export class GpuObjection extends Error {}

/** One model's place in each engine that it has needed. A place in an engine that has died is taken anew. */
export class Leases {
  readonly #held = new Map<Seat, Promise<Lease>>();
  private readonly spec: ModelSpec;
  private readonly life: AbortSignal;

  /** All are given up when the signal aborts. */
  constructor(spec: ModelSpec, life: AbortSignal) {
    this.spec = spec;
    this.life = life;
    life.addEventListener('abort', () => [...this.#held.keys()].forEach((seat) => this.release(seat)));
  }

  async at(seat: Seat): Promise<Lease> {
    this.life.throwIfAborted();
    const taken = this.#held.get(seat) ?? (seat === 'webgpu' ? this.#takeGpu() : this.#take(seat));
    this.#held.set(seat, taken);
    const forget = (): unknown => this.#held.get(seat) === taken && this.#held.delete(seat);
    const lease = await taken.catch((error: unknown) => {
      forget();
      throw error;
    });
    if (!lease.engine.isClosed) return lease;
    forget();
    return this.at(seat);
  }

  /** Starts nothing. */
  ifHeld(seat: Seat, use: (lease: Lease) => unknown): void {
    const lease = this.#held.get(seat);
    if (lease) unheeded(lease.then(use));
  }

  release(seat: Seat): void {
    this.ifHeld(seat, (lease) => lease.release());
    this.#held.delete(seat);
  }

  async #take(seat: Seat): Promise<Lease> {
    return engineAt(seat, this.life).lease(this.spec);
  }

  async #cpuAgrees(answer: Float32Array): Promise<boolean | undefined> {
    const lease = await this.#take(0);
    return (await lease.ask('check', [answer]).finally(() => lease.release())).agrees;
  }

  async #takeGpu(): Promise<Lease> {
    const objection = await objectionToGpu('webgpu');
    if (objection !== undefined) throw new GpuObjection(objection);
    this.life.throwIfAborted();
    const engine = engineAt('webgpu', this.life);
    let lease: Lease | undefined;
    try {
      lease = await engine.lease(this.spec);
      const { answer, agrees } = await lease.ask('check', []);
      if (agrees) return lease;
      // The CPU stands in for a file that has no known answer, and can tell a wrong GPU from a wrong file.
      if (await this.#cpuAgrees(answer)) {
        if (agrees === undefined) return lease;
        throw new ConjoinError('ModelError', STALE);
      }
      const fault = new ConjoinError('DeviceError', "the GPU does not reproduce the model's known answer");
      engine.close(fault);
      throw fault;
    } catch (error) {
      lease?.release();
      if (!engine.isClosed) throw error;
      const { name, message } = error as Error;
      if (name === 'DeviceError') distrustGpu(message);
      throw new GpuObjection(message);
    }
  }
}
