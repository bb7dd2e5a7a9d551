import { ConjoinError } from '../../api/errors.ts';
import type { Entry } from './address.ts';
import type { OpenModel } from './library.ts';
import { toFragment } from './link.ts';
import type { State } from './state.ts';
import { type Group, groupOf } from './terms.ts';

/** All that the visitor has made, with its model loaded. It never changes, so going back to one is an undo. */
export interface Snapshot {
  /** Its expression has parsed, and is in canonical form. */
  state: State;
  open: OpenModel;
  root: Group;
  /** What the text field holds. */
  text: string;
  /** Why `text` cannot be read. The state is then that of the last text that could. */
  mistake?: ConjoinError;
}

export async function snapshotOf(state: State, open: OpenModel): Promise<Snapshot> {
  const tree = await open.model.parse(state.expression);
  return { state: { ...state, model: open.key, expression: tree.text }, open, root: groupOf(tree), text: tree.text };
}

/** Any text is kept, whether or not it can be read. */
export async function withText(snapshot: Snapshot, text: string): Promise<Snapshot> {
  try {
    return { ...(await snapshotOf({ ...snapshot.state, expression: text }, snapshot.open)), text };
  } catch (error) {
    if (error instanceof ConjoinError && error.name === 'ExpressionError') return { ...snapshot, text, mistake: error };
    throw error;
  }
}

/** For whatever would act on the state in the belief that it is what the text says. */
export function requireReadable({ mistake }: Snapshot): void {
  if (mistake) throw new Error(`the text has a mistake, which must be mended or undone first (${mistake.message})`);
}

export const entryOf = ({ state, open, text, mistake }: Snapshot): Entry => ({
  fragment: toFragment({ state, weights: open.file ? undefined : open.weights }),
  unread: mistake && text,
});

/** Of the picture, in pixels. */
export function sizeOf({ state: { settings }, open: { model } }: Snapshot): [width: number, height: number] {
  return [settings.width ?? model.info.width, settings.height ?? model.info.height];
}
