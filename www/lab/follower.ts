import { Visibility } from '../widget/visibility.ts';

/** Long enough for a figure to land: otherwise a drag that outruns the engine would show nothing at all. */
const GRACE_MS = 350;

export interface Turn {
  signal: AbortSignal;
  isAnimated: boolean;
  /** Holds the work while its figure is off screen. */
  whenSeen: () => Promise<void>;
}

export type Work = (turn: Turn) => Promise<void>;
export type FollowerState = 'waiting' | 'running' | 'done' | 'error';

/** Does one piece of work at a time, the newest that was asked for, and only while `target` is on screen. */
export class Follower {
  readonly #visibility: Visibility;
  #newest?: { work: Work; isAnimated: boolean };
  #running?: { stop: AbortController; isAnimated: boolean };
  #queue = Promise.resolve();
  #isFinished = false;

  constructor(
    target: Element,
    private readonly onState: (state: FollowerState, error?: Error) => void,
  ) {
    this.#visibility = new Visibility(target);
  }

  connect(): void {
    this.#visibility.connect();
    if (!this.#isFinished) this.retry();
  }

  /** Stops, so that the engine frees what the work holds. */
  disconnect(): void {
    this.#visibility.disconnect();
    this.#running?.stop.abort();
  }

  retry(): void {
    if (this.#newest) this.follow(this.#newest.work, this.#newest.isAnimated);
  }

  follow(work: Work, wantsMotion: boolean): void {
    const running = this.#running;
    if (running?.isAnimated || !this.#visibility.isOpen) running?.stop.abort();
    else if (running) setTimeout(() => running.stop.abort(), GRACE_MS);

    const request = (this.#newest = { work, isAnimated: wantsMotion });
    this.#isFinished = false;
    this.onState(this.#visibility.isOpen ? 'running' : 'waiting');
    this.#queue = this.#queue.then(async () => {
      if (request !== this.#newest) return;
      const stop = new AbortController();
      const { signal } = stop;
      const isAnimated = wantsMotion && !matchMedia('(prefers-reduced-motion: reduce)').matches;
      const whenSeen = async (): Promise<void> => {
        if (!this.#visibility.isOpen) this.onState('waiting');
        await this.#visibility.whenOpen(signal);
        this.onState('running');
      };
      this.#running = { stop, isAnimated };
      try {
        await whenSeen();
        await work({ signal, isAnimated, whenSeen });
        this.#isFinished = request === this.#newest;
        if (this.#isFinished) this.onState('done');
      } catch (error) {
        if (request === this.#newest && !signal.aborted) this.onState('error', error as Error);
      } finally {
        this.#running = undefined;
      }
    });
  }
}
