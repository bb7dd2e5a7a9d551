import { Memory } from '../memory.ts';
import { BOTH, type MixtureName, MIXTURES } from '../mixtures.ts';
import { type Draft, rowOf } from './draft.ts';

const MOST_UNDONE = 200;

export type DraftName = MixtureName | 'file';

/** Anything that stands for one drag, or one spell of typing. Its changes are undone together. */
export type Gesture = object;

/** All that the visitor has done in the sandbox. It is stored as it is. */
interface Work {
  readonly version: 1;
  readonly chosen: DraftName;
  /** Each mixture keeps its own edits while another is shown. */
  readonly edits: Partial<Record<DraftName, Draft>>;
  /** The last file that was opened, before any edit. */
  readonly file?: Draft;
}

const FRESH: Work = { version: 1, chosen: 'independent', edits: {} };

/** Every change goes through here, so every change can be undone, outlives a reload, and reaches other tabs. */
export class Workspace {
  readonly #memory: Memory;
  #work: Work;
  #past: Work[] = [];
  #future: Work[] = [];
  #gesture?: Gesture;
  /** False if the browser refused to store the last change. */
  isStored = true;
  private readonly onChange: (isNew: boolean) => void;

  /** `isNew` says that another mixture is shown, and not just an edited one. */
  constructor(address: string, onChange: (isNew: boolean) => void) {
    this.onChange = onChange;
    this.#memory = new Memory('localStorage', address);
    this.#work = this.#stored() ?? FRESH;
  }

  get chosen(): DraftName {
    return this.#work.chosen;
  }

  get draft(): Draft {
    const { chosen, edits, file = { rows: [], expression: '' } } = this.#work;
    return edits[chosen] ?? (chosen === 'file' ? file : { rows: MIXTURES[chosen].map(rowOf), expression: BOTH });
  }

  get isEdited(): boolean {
    return this.#work.edits[this.chosen] !== undefined;
  }

  get hasFile(): boolean {
    return this.#work.file !== undefined;
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** Takes up other tabs' changes as they come, so that this one never writes over them. */
  follow(signal: AbortSignal): void {
    const adopt = (): void => {
      const stored = this.#stored();
      if (this.isStored && stored && JSON.stringify(stored) !== JSON.stringify(this.#work)) this.#change(stored);
    };
    adopt();
    this.#memory.watch(adopt, signal);
  }

  choose(chosen: DraftName): void {
    this.#change({ ...this.#work, chosen });
  }

  edit(change: Partial<Draft>, gesture?: Gesture): void {
    this.#setEdit({ ...this.draft, ...change }, gesture);
  }

  reset(): void {
    if (this.isEdited) this.#setEdit(undefined);
  }

  open(file: Draft): void {
    this.#change({ ...this.#work, chosen: 'file', file, edits: { ...this.#work.edits, file: undefined } });
  }

  undo(): void {
    this.#step(this.#past, this.#future);
  }

  redo(): void {
    this.#step(this.#future, this.#past);
  }

  #stored(): Work | undefined {
    const stored = this.#memory.read() as Partial<Work> | null;
    return stored?.version === FRESH.version ? (stored as Work) : undefined;
  }

  #setEdit(draft: Draft | undefined, gesture?: Gesture): void {
    this.#change({ ...this.#work, edits: { ...this.#work.edits, [this.chosen]: draft } }, gesture);
  }

  #change(work: Work, gesture?: Gesture): void {
    if (!gesture || gesture !== this.#gesture) this.#past = [...this.#past.slice(1 - MOST_UNDONE), this.#work];
    this.#future = [];
    this.#enter(work, gesture);
  }

  #step(from: Work[], to: Work[]): void {
    const work = from.pop();
    if (!work) return;
    to.push(this.#work);
    this.#enter(work);
  }

  #enter(work: Work, gesture?: Gesture): void {
    const isNew = work.chosen !== this.chosen || (work.chosen === 'file' && work.file !== this.#work.file);
    [this.#work, this.#gesture] = [work, gesture];
    this.isStored = this.#memory.write(work);
    this.onChange(isNew);
  }
}
