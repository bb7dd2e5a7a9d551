import { abortable } from '../engine/abortable.ts';

/** Holds work back until an element is on screen, or `isForced` says that it need not be. */
export class Visibility {
  readonly #observer: IntersectionObserver;
  readonly #waiting = new Set<() => void>();
  #isSeen = false;
  private readonly target: Element;
  private readonly isForced: () => boolean;

  constructor(target: Element, isForced: () => boolean = () => false) {
    this.target = target;
    this.isForced = isForced;
    const onChange = (entries: IntersectionObserverEntry[]): void => {
      this.#isSeen = entries.at(-1)?.isIntersecting ?? false;
      this.recheck();
    };
    this.#observer = new IntersectionObserver(onChange);
  }

  get isOpen(): boolean {
    return this.#isSeen || this.isForced();
  }

  connect(): void {
    this.#observer.observe(this.target);
  }

  disconnect(): void {
    this.#observer.disconnect();
    this.#isSeen = false;
  }

  /** Call when the answer of `isForced` may have changed. */
  recheck(): void {
    if (this.isOpen) for (const wake of this.#waiting) wake();
  }

  async whenOpen(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.isOpen) return;
    let wake!: () => void;
    const woken = new Promise<void>((resolve) => this.#waiting.add((wake = resolve)));
    await abortable(woken, signal).finally(() => this.#waiting.delete(wake));
  }
}
