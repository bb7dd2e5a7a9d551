// Undo and Redo, and a guard against the edit that nobody meant.
import { find } from './dom.ts';
import type { Store } from './state/store.ts';

/** Whether a field is being typed in, and its text is not yet in the state. */
export const isUncommitted = (field: Element): boolean => field.hasAttribute('data-uncommitted');

const hasOwnUndo = (target: EventTarget | null): boolean =>
  target instanceof Element && (target.matches('dialog *') || isUncommitted(target));

export function mountUndo(store: Store): void {
  const [undo, redo] = [find('button', 'undo'), find('button', 'redo')];
  undo.addEventListener('click', () => store.undo());
  redo.addEventListener('click', () => store.redo());
  // Not `disabled`, which would drop the keyboard's focus at the last step.
  const showButtons = (): void => {
    undo.ariaDisabled = String(!store.canUndo);
    redo.ariaDisabled = String(!store.canRedo);
  };
  store.watch(showButtons);
  store.addEventListener('wait', showButtons);

  for (const field of document.querySelectorAll('input[type=text]')) {
    for (const type of ['input', 'change', 'blur']) {
      field.addEventListener(type, () => field.toggleAttribute('data-uncommitted', type === 'input'));
    }
  }
  addEventListener('keydown', (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || hasOwnUndo(event.target)) return;
    // On a keyboard with no Latin letters, the key's place stands for its letter.
    const letter = (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace('Key', '')).toLowerCase();
    if (letter === 'z' && !event.shiftKey) store.undo();
    else if (letter === 'z' || (letter === 'y' && event.ctrlKey)) store.redo();
    else return;
    event.preventDefault();
  });
}

/** A click can move another control under the pointer. The second half of a double click is not meant for that one. */
export function guardDoubleClicks(): void {
  let first: Element | undefined;
  const guard = (event: MouseEvent): void => {
    const control = (event.target as Element).closest('button, label, input, a') ?? undefined;
    if (event.detail <= 1) first = control;
    else if (first && control !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ['mousedown', 'click'] as const) addEventListener(type, guard, { capture: true });
}
