import { Address, type Gesture } from './address.ts';
import type { Library, OpenModel } from './library.ts';
import { toFragment } from './link.ts';
import type { State } from './state.ts';
import { type Edit, type Group, groupOf, groupText } from './terms.ts';

/** A state whose model is loaded, and whose expression has parsed and is in canonical form. */
export interface Snapshot {
  state: State;
  open: OpenModel;
  /** A new object whenever the expression is set, even to the same text. */
  root: Group;
  /** The expression came from the text field, which must not be rewritten under the caret. */
  isTyped: boolean;
}

export async function snapshotOf(state: State, library: Library): Promise<Snapshot> {
  const open = await library.get(state.model);
  const tree = await open.model.parse(state.expression);
  return { state: { ...state, expression: tree.text }, open, root: groupOf(tree), isTyped: false };
}

type Step = (now: Snapshot) => Snapshot | Promise<Snapshot>;

/**
 * The page's state. Parsing is in the worker, so changes queue. One that fails leaves the state as it was.
 * Fires `change` when the visitor has changed something, and `refusal` when `edit` has failed.
 */
export class Store extends EventTarget {
  readonly #address = new Address();
  readonly #views: ((snapshot: Snapshot) => void)[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #queued = 0;
  /** Edits at the end of the queue, which others of the same gesture may join. */
  #batch?: { gesture: Gesture | undefined; edits: Edit[] };
  #now: Snapshot;

  constructor(
    readonly library: Library,
    first: Snapshot,
  ) {
    super();
    this.#now = first;
  }

  get now(): Snapshot {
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

  /** Changes the model or the expression, and anything else with them. */
  open(change: Partial<State>): Promise<void> {
    return this.#change(({ state }) => snapshotOf({ ...state, ...change }, this.library));
  }

  /** Follows the address bar. If that fails, the address bar follows the page. */
  visit(read: () => State): Promise<void> {
    return this.#enqueue(async ({ state }) => {
      try {
        return await snapshotOf(read(), this.library);
      } catch (error) {
        this.#address.correct(state);
        throw error;
      }
    });
  }

  set(change: (state: State) => Partial<Omit<State, 'model' | 'expression'>>, gesture?: Gesture): void {
    void this.#change((now) => ({ ...now, state: { ...now.state, ...change(now.state) } }), gesture);
  }

  type(expression: string, gesture: Gesture): Promise<void> {
    const step: Step = async ({ state }) => ({
      ...(await snapshotOf({ ...state, expression }, this.library)),
      isTyped: true,
    });
    return this.#change(step, gesture);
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
      const root = structuredClone(now.root);
      for (const apply of batch.edits) apply(root);
      const { text } = await now.open.model.parse(groupText(root));
      return { ...now, state: { ...now.state, expression: text }, root, isTyped: false };
    };
    this.#change(step, gesture).catch((detail: unknown) => this.dispatchEvent(new CustomEvent('refusal', { detail })));
    this.#batch = batch;
  }

  endGesture(): void {
    this.#batch = undefined;
    this.#queue = this.#queue.then(() => this.#address.endGesture());
  }

  #change(step: Step, gesture?: Gesture): Promise<void> {
    return this.#enqueue(async (now) => {
      const next = await step(now);
      if (toFragment(next.state) !== toFragment(now.state)) {
        this.#address.record(next.state, gesture);
        this.dispatchEvent(new Event('change'));
      }
      return next;
    });
  }

  #enqueue(step: Step): Promise<void> {
    this.#batch = undefined;
    this.#queued++;
    const done = this.#queue.then(async () => {
      try {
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
