import { toFragment } from './link.ts';
import type { State } from './state.ts';

/** Safari throws after 100 calls to the History API in 10 seconds, and a drag makes more changes than that. */
const SETTLE_MS = 250;

/** Anything that stands for one drag, or one spell of typing. Its changes share an entry, so Back undoes them all. */
export type Gesture = object;

/** Only the fragment differs from the page's own URL, which is all that a page opened from disk may change. */
const urlOf = (state: State): URL => new URL(toFragment(state), location.href);

/** Keeps the state in the address bar, and earlier states in the history. */
export class Address {
  #gesture?: Gesture;
  #unwritten?: State;
  #timer?: ReturnType<typeof setTimeout>;

  constructor() {
    addEventListener('popstate', () => (this.#gesture = this.#unwritten = undefined));
  }

  record(state: State, gesture?: Gesture): void {
    if (gesture !== undefined && gesture === this.#gesture) {
      this.#unwritten = state;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#flush(), SETTLE_MS);
    } else {
      this.endGesture();
      this.#gesture = gesture;
      history.pushState(null, '', urlOf(state));
    }
  }

  /** Overwrites the present entry. */
  correct(state: State): void {
    history.replaceState(null, '', urlOf(state));
  }

  endGesture(): void {
    this.#flush();
    this.#gesture = undefined;
  }

  #flush(): void {
    if (this.#unwritten) this.correct(this.#unwritten);
    this.#unwritten = undefined;
  }
}
