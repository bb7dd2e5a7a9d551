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

/**
 * Does one piece of work at a time, the newest that was asked for. It rests only while the whole figure is off screen,
 * so no control, reading or message that can be seen is ever waiting for a plot that cannot.
 */
export class Follower {
  /** Absent while the figure is in no page. */
  #visibility?: Visibility;
  #newest?: { work: Work; isAnimated: boolean };
  #running?: { stop: AbortController; isAnimated: boolean; isResting: boolean };
  #queue = Promise.resolve();
  #isFinished = false;
  #isHurried = false;
  #failure?: Error;
  private readonly onState: (state: FollowerState, error?: Error) => void;

  constructor(onState: (state: FollowerState, error?: Error) => void) {
    this.onState = onState;
  }

  /** When `signal` aborts the work stops, so that the engine frees what it holds. */
  connect(figure: Element, signal: AbortSignal): void {
    const visibility = (this.#visibility = new Visibility(figure, () => this.#isHurried));
    visibility.connect();
    signal.addEventListener('abort', () => {
      visibility.disconnect();
      this.#visibility = undefined;
      this.#running?.stop.abort();
    });
    if (!this.#isFinished) this.retry();
  }

  /** Skips to the end of the newest work, on screen or not, and fails if that does. */
  async finish(): Promise<void> {
    if (this.#isFinished || !this.#newest) return;
    this.#isHurried = true;
    this.follow(this.#newest.work, false);
    for (let awaited; awaited !== this.#queue;) await (awaited = this.#queue);
    this.#isHurried = false;
    if (this.#failure) throw this.#failure;
  }

  retry(): void {
    if (this.#newest) this.follow(this.#newest.work, this.#newest.isAnimated);
  }

  follow(work: Work, wantsMotion: boolean): void {
    const [running, visibility] = [this.#running, this.#visibility];
    if (running?.isAnimated || running?.isResting) running.stop.abort();
    else if (running) setTimeout(() => running.stop.abort(), GRACE_MS);

    const request = (this.#newest = { work, isAnimated: wantsMotion });
    this.#isFinished = false;
    this.#failure = undefined;
    this.onState(visibility?.isOpen ? 'running' : 'waiting');
    if (!visibility) return;
    this.#queue = this.#queue.then(async () => {
      if (request !== this.#newest || visibility !== this.#visibility) return;
      const stop = new AbortController();
      const { signal } = stop;
      const isAnimated = wantsMotion && !matchMedia('(prefers-reduced-motion: reduce)').matches;
      const own = { stop, isAnimated, isResting: false };
      this.#running = own;
      const whenSeen = async (): Promise<void> => {
        own.isResting = !visibility.isOpen;
        if (own.isResting) this.onState('waiting');
        await visibility.whenOpen(signal);
        own.isResting = false;
        this.onState('running');
      };
      try {
        await whenSeen();
        await work({ signal, isAnimated, whenSeen });
        this.#isFinished = request === this.#newest;
        if (this.#isFinished) this.onState('done');
      } catch (error) {
        if (request === this.#newest && !signal.aborted) this.onState('error', (this.#failure = error as Error));
      } finally {
        this.#running = undefined;
      }
    });
  }
}
