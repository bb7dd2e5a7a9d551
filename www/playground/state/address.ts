/** A drag's changes are written once it pauses. */
const SETTLE_MS = 250;
/** Safari throws after 100 calls to the History API in 30 seconds, and a held key makes more changes than that. */
const BURST = 20;
const SPACING_MS = 400;

export interface Entry {
  fragment: string;
  /** Text that could not be read. It is no part of a link, and still outlasts a reload. */
  unread?: string;
}

export const entryInAddress = (): Entry => ({
  fragment: location.hash,
  unread: (history.state as Partial<Entry> | null)?.unread,
});

/** Keeps the page's state in the address bar. Changes that come faster than the browser allows share an entry. */
export class Address {
  #unwritten?: Entry & { isNew: boolean };
  #timer?: ReturnType<typeof setTimeout>;
  /** When the calls so far would have ended, had they been evenly spaced. */
  #busyUntil = 0;

  constructor() {
    addEventListener('popstate', () => (this.#unwritten = undefined));
  }

  push(entry: Entry): void {
    this.flush();
    this.#unwritten = { ...entry, isNew: true };
    this.flush();
  }

  /** Overwrites the present entry, soon. */
  replace(entry: Entry): void {
    this.#unwritten = { ...entry, isNew: this.#unwritten?.isNew ?? false };
    this.#flushIn(SETTLE_MS);
  }

  flush(): void {
    if (!this.#unwritten) return;
    // A write cancels a Back or Forward that the browser has begun, so an entry that is right is left alone.
    const present = entryInAddress();
    const isWritten = present.fragment === this.#unwritten.fragment && present.unread === this.#unwritten.unread;
    if (isWritten && !this.#unwritten.isNew) {
      this.#unwritten = undefined;
      return;
    }
    const now = performance.now();
    if (this.#busyUntil - now < BURST * SPACING_MS) {
      this.#busyUntil = Math.max(now, this.#busyUntil) + SPACING_MS;
      const { fragment, unread, isNew } = this.#unwritten;
      try {
        // Only the fragment differs from the page's own URL, which is all that a page opened from disk may change.
        history[isNew ? 'pushState' : 'replaceState']({ unread }, '', new URL(fragment, location.href));
        this.#unwritten = undefined;
        return;
      } catch {
        // The browser's limit was lower than ours. The entry waits.
      }
    }
    this.#flushIn(SPACING_MS);
  }

  #flushIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), milliseconds);
  }
}
