// Idle CPU workers that help with another's picture. The picture is the same without them, so none is waited for while
// it starts, and what one fails to do is left to the job's own worker.
import { unheeded } from './abortable.ts';
import type { Lease, Seat } from './engine.ts';
import type { Leases } from './leases.ts';
import type { Entry, JobSpec, ModelRequests, Pieces, Stride, WorkerFrame } from './protocol.ts';
import { isIdle, running } from './seats.ts';

/** Makes a request of the job's own worker. */
export type Lead = <Method extends keyof ModelRequests>(
  method: Method,
  args: Parameters<ModelRequests[Method]>,
) => Promise<ReturnType<ModelRequests[Method]>>;

/** Twins count down from -1, as the page's own jobs count up. */
let twinsMade = 0;

/** A worker with a twin of the job. */
interface Helper {
  seat: Seat;
  lease: Lease;
  twin: JobSpec;
}

export class Crew {
  readonly #job: JobSpec;
  readonly #lead: Lead;
  readonly #pieces: Promise<Pieces>;
  readonly #seats: Seat[];
  #helpers: Helper[] = [];
  #isDismissed = false;
  /** Helpers claim candidates from the last one back, until they meet the job's own worker. */
  readonly #claims = new Map<number, Promise<Entry | undefined>>();
  #candidate = 0;
  /** Nothing is computed while nobody asks for a frame. */
  #framesAsked = 0;
  readonly #sleepers: (() => void)[] = [];

  constructor(job: JobSpec, lead: Lead, leases: Leases, seats: number) {
    [this.#job, this.#lead, this.#pieces] = [job, lead, lead('pieces', [job])];
    const hire = async (seat: Seat): Promise<void> => {
      const { windows, candidates } = await this.#pieces;
      if ((candidates === 1 ? windows === 1 : job.isWatched) || !(await this.#waitFor(() => isIdle(seat)))) return;
      const helper = { seat, lease: await leases.at(seat), twin: { ...job, id: -++twinsMade } };
      this.#helpers.push(helper);
      await this.#drawCandidates(helper, candidates);
    };
    this.#seats = [...Array(seats).keys()];
    for (const seat of this.#seats) unheeded(hire(seat));
  }

  async advance(from: number, stride: Stride): Promise<WorkerFrame> {
    const { windows, candidates, steps } = await this.#pieces;
    this.#wake();
    if (candidates > 1)
      return this.#job.isWatched ? this.#alone(from, stride) : this.#byCandidates(from, stride, steps);
    if (windows === 1) return this.#alone(from, stride);
    const until = Math.min(steps, from + (stride.steps ?? 1));
    for (let step = from; step < until; step++) await this.#shareStep(step).catch(() => this.dismiss());
    return this.#alone(from, { ...stride, until });
  }

  dismiss(): void {
    this.#isDismissed = true;
    this.#wake();
    for (const { lease, twin } of this.#helpers.splice(0)) unheeded(lease.ask('endJob', [twin.id]));
  }

  #alone(from: number, stride: Stride): Promise<WorkerFrame> {
    return this.#lead('advance', [this.#job, from, stride]);
  }

  /** Each worker claims the next share as it becomes free. */
  async #shareStep(step: number): Promise<void> {
    const free = this.#seats.filter(isIdle).length;
    const handout = free > 0 && (await this.#lead('handOut', [this.#job, step, 1 + free]));
    // Only now, so that a worker that already has the model is hired in time for the first step.
    const helpers = this.#helpers.filter(({ seat }) => isIdle(seat));
    if (!handout || helpers.length === 0) return;
    const { state, shares } = handout;
    const deliveries: Promise<void>[] = [];
    const work = async (ask: Lead, job: JobSpec, unsent?: Float32Array): Promise<void> => {
      for (let share; (share = shares.shift()); unsent = undefined) {
        const predictions = await ask('predictShare', [job, step, share, unsent]);
        if (predictions === undefined || this.#isDismissed) return;
        const delivery = this.#lead('gatherShare', [this.#job, step, share, predictions]);
        unheeded(delivery);
        deliveries.push(delivery);
      }
    };
    await Promise.all([
      work(this.#lead, this.#job),
      ...helpers.map(({ lease, twin }) => work((method, args) => lease.ask(method, args), twin, state)),
    ]);
    await Promise.all(deliveries);
  }

  async #byCandidates(from: number, stride: Stride, steps: number): Promise<WorkerFrame> {
    const candidate = Math.floor(from / steps);
    this.#candidate = Math.max(this.#candidate, candidate);
    this.#framesAsked++;
    try {
      const entry = from % steps === 0 ? await this.#claims.get(candidate) : undefined;
      return await this.#alone(from, { ...stride, entry, until: (candidate + 1) * steps });
    } finally {
      this.#framesAsked--;
    }
  }

  #wake(): void {
    for (const wake of this.#sleepers.splice(0)) wake();
  }

  /** Looks again at each frame. It is false if the crew is dismissed first. */
  async #waitFor(condition: () => boolean): Promise<boolean> {
    while (!this.#isDismissed && !condition()) await new Promise<void>((wake) => this.#sleepers.push(wake));
    return !this.#isDismissed;
  }

  async #drawCandidates(helper: Helper, candidates: number): Promise<void> {
    while (await this.#waitFor(() => isIdle(helper.seat))) {
      const next = candidates - 1 - this.#claims.size;
      if (next <= this.#candidate) return;
      const entry = this.#draw(helper, next).catch(() => undefined);
      this.#claims.set(next, entry);
      if ((await entry) === undefined) return;
    }
  }

  /** Goes in slices, between which the worker can serve others. */
  async #draw({ seat, lease, twin }: Helper, candidate: number): Promise<Entry | undefined> {
    running.set(twin.id, seat);
    try {
      let entry;
      while (!entry && (await this.#waitFor(() => this.#framesAsked > 0))) {
        entry = await lease.ask('drawCandidate', [twin, candidate]);
      }
      return entry;
    } finally {
      running.delete(twin.id);
    }
  }
}
