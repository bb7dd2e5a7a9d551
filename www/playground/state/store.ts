import { Address } from './address.ts';
import type { Library } from './library.ts';
import { entryOf, requireReadable, type Snapshot, snapshotOf, withText } from './snapshot.ts';
import type { State, View } from './state.ts';
import { type Edit, groupText, reconciled } from './terms.ts';

/** Anything that stands for one drag, or one spell of typing. Its changes are undone together. */
export type Gesture = object;

type Step = (now: Snapshot) => Snapshot | Promise<Snapshot>;

const MOST_UNDOS = 1000;

const inView = (snapshot: Snapshot, view: View): Snapshot => ({ ...snapshot, state: { ...snapshot.state, view } });
const summaryOf = (snapshot: Snapshot): string => JSON.stringify(entryOf(snapshot));

/**
 * The page's state, and its past. Parsing is in the worker, so changes queue. One that fails leaves the state as it
 * was. Fires `change` when the visitor's work has changed, `refusal` when `edit` has failed, and `wait` when
 * `isWaiting` has changed.
 */
export class Store extends EventTarget {
  readonly #address = new Address();
  readonly #views: ((snapshot: Snapshot) => void)[] = [];
  readonly #past: Snapshot[] = [];
  readonly #future: Snapshot[] = [];
  readonly #lastWith = new Map<string, Snapshot>();
  #now: Snapshot;
  #gesture?: Gesture;
  #queue: Promise<unknown> = Promise.resolve();
  #queued = 0;
  /** Edits at the end of the queue, which others of the same gesture may join. */
  #batch?: { gesture: Gesture | undefined; edits: Edit[] };
  /** What the visitor's newest wish is waiting for. */
  #awaited?: Promise<unknown>;
  readonly library: Library;

  constructor(library: Library, first: Snapshot) {
    super();
    this.library = library;
    this.#now = first;
  }

  get now(): Snapshot {
    return this.#now;
  }

  get canUndo(): boolean {
    return this.#past.length > 0 || this.isWaiting;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  get isWaiting(): boolean {
    return this.#awaited !== undefined;
  }

  /** The visitor's work as it was when they last used this model. */
  lastWith(model: string): Snapshot | undefined {
    return model === this.#now.state.model ? this.#now : this.#lastWith.get(model);
  }

  /** Resolves when all that the visitor has done so far has taken effect. */
  async settled(): Promise<Snapshot> {
    await this.#queue;
    return this.#now;
  }

  /** `view` is called at once, and after every change, in the order of the calls to this. */
  watch(view: (snapshot: Snapshot) => void): void {
    this.#views.push(view);
    view(this.#now);
  }

  /** For controls that the visitor moves: a state that is already out of date would pull them back. */
  watchSettled(view: (snapshot: Snapshot) => void): void {
    this.watch((snapshot) => {
      if (this.#queued === 0) view(snapshot);
    });
  }

  /** Sets the expression, and anything else with it. */
  open(change: Partial<Omit<State, 'model'>>): Promise<void> {
    return this.#change(({ state, open }) => snapshotOf({ ...state, ...change }, open));
  }

  /**
   * A change that needs something slow, such as a download. The page stays in use meanwhile, and whatever the visitor
   * does next takes its place. Resolves to whether it was made.
   */
  async after<Result>(
    slow: Promise<Result>,
    step: (result: Result, now: Snapshot) => Snapshot | Promise<Snapshot>,
    { isInAddress = false } = {},
  ): Promise<boolean> {
    const addressed = isInAddress ? location.hash : undefined;
    this.#await(slow);
    await Promise.allSettled([slow]);
    if (this.#awaited !== slow) return false;
    await this.#change(async (now) => step(await slow, now), undefined, addressed);
    return true;
  }

  set(change: (state: State) => Partial<Omit<State, 'model' | 'expression'>>, gesture?: Gesture): void {
    void this.#change((now) => ({ ...now, state: { ...now.state, ...change(now.state) } }), gesture);
  }

  /** Looking at another view is not an edit. */
  show(view: View): void {
    void this.#enqueue((now) => {
      const next = inView(now, view);
      if (view !== now.state.view) this.#address.push(entryOf(next));
      return next;
    });
  }

  type(text: string, gesture: Gesture): Promise<void> {
    return this.#change((now) => withText(now, text), gesture);
  }

  edit(edit: Edit, gesture?: Gesture): void {
    // A drag outruns the worker, so the edits that wait are parsed together.
    if (gesture && this.#batch?.gesture === gesture) {
      this.#batch.edits.push(edit);
      return;
    }
    const batch = { gesture, edits: [edit] };
    const step: Step = async (now) => {
      if (this.#batch === batch) this.#batch = undefined;
      requireReadable(now);
      const root = structuredClone(now.root);
      for (const apply of batch.edits) apply(root);
      const tree = await now.open.model.parse(groupText(root));
      return { ...now, state: { ...now.state, expression: tree.text }, root: reconciled(root, tree), text: tree.text };
    };
    this.#change(step, gesture).catch((detail: unknown) => this.dispatchEvent(new CustomEvent('refusal', { detail })));
    this.#batch = batch;
  }

  endGesture(): void {
    this.#batch = undefined;
    this.#queue = this.#queue.then(() => {
      this.#gesture = undefined;
      this.#address.flush();
    });
  }

  /** Gives up a change that is still waiting, or else takes back the last one. */
  undo(): void {
    if (this.isWaiting) this.#await(undefined);
    else this.#travel(this.#past, this.#future);
  }

  redo(): void {
    this.#travel(this.#future, this.#past);
  }

  #travel(from: Snapshot[], to: Snapshot[]): void {
    this.#await(undefined);
    void this.#enqueue((now) => {
      const found = from.pop();
      if (!found) return now;
      const next = inView(found, now.state.view);
      to.push(now);
      this.#gesture = undefined;
      this.#address.push(entryOf(next));
      this.dispatchEvent(new Event('change'));
      return next;
    });
  }

  #await(slow: Promise<unknown> | undefined): void {
    if (slow === this.#awaited) return;
    this.#awaited = slow;
    this.dispatchEvent(new Event('wait'));
  }

  /** `addressed` is the fragment that the change comes from, if it comes from the address bar. */
  #change(step: Step, gesture?: Gesture, addressed?: string): Promise<void> {
    const isInAddress = addressed !== undefined;
    const done = this.#enqueue(async (now) => {
      let next = now;
      try {
        next = await step(now);
      } finally {
        // If the page cannot follow the address bar, the address bar follows the page. But if the visitor has
        // gone Back or Forward again meanwhile, that entry is another's.
        if (addressed === location.hash) {
          this.#address.replace(entryOf(next));
          this.#address.flush();
        }
      }
      if (summaryOf(next) === summaryOf(now)) return next;
      const isContinued = gesture !== undefined && gesture === this.#gesture;
      this.#gesture = gesture;
      if (!isInAddress) this.#address[isContinued ? 'replace' : 'push'](entryOf(next));
      if (summaryOf(inView(next, now.state.view)) === summaryOf(now)) return next;
      if (!isContinued && this.#past.push(now) > MOST_UNDOS) this.#past.shift();
      this.#future.length = 0;
      this.dispatchEvent(new Event('change'));
      return next;
    });
    this.#await(undefined);
    return done;
  }

  #enqueue(step: Step): Promise<void> {
    this.#batch = undefined;
    this.#queued++;
    const done = this.#queue.then(async () => {
      try {
        this.#lastWith.set(this.#now.state.model, this.#now);
        this.#now = await step(this.#now);
      } finally {
        // After a failure too, so that a control goes back to the value that stands.
        this.#queued--;
        for (const view of this.#views) view(this.#now);
      }
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }
}
