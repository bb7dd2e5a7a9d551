import { element } from '../../widget/dom.ts';
import { button } from '../controls.ts';
import { FIELDS, type Row } from './draft.ts';
import type { Gesture } from './workspace.ts';

/** Hears what is typed. Each visit to the field is one gesture. */
export function onTyping(input: HTMLInputElement, onInput: (text: string, gesture: Gesture) => void): void {
  let gesture = {};
  input.addEventListener('focus', () => (gesture = {}));
  input.addEventListener('input', () => onInput(input.value, gesture));
}

/** Leaves a field that already holds the text alone, with its caret and any half-typed number. */
export function showText(input: HTMLInputElement, text: string): void {
  if (input.value !== text) input.value = text;
}

interface Listener {
  onType(index: number, change: Partial<Row>, gesture: Gesture): void;
  onRemove(index: number): void;
}

/** A table with a line for each cluster. It only shows rows, and reports what is done to them. */
export class Editor {
  readonly #body = element('tbody');
  readonly #lines: { root: HTMLElement; show(row: Row, isOnly: boolean): void }[] = [];
  readonly #noteCell = element('td', { colspan: `${FIELDS.length + 2}` });
  readonly #note = element('tr', {}, this.#noteCell);
  readonly root = element(
    'table',
    { 'aria-label': 'Clusters' },
    element(
      'thead',
      {},
      element('tr', {}, element('td'), ...FIELDS.map((name) => element('th', {}, name)), element('td')),
    ),
    this.#body,
  );
  private readonly listener: Listener;

  constructor(listener: Listener) {
    this.listener = listener;
  }

  show(rows: readonly Row[]): void {
    for (const { root } of this.#lines.splice(rows.length)) root.remove();
    while (this.#lines.length < rows.length) this.#append(this.#lines.length);
    rows.forEach((row, index) => this.#lines[index]?.show(row, rows.length === 1));
  }

  focus(index: number): void {
    this.#lines[index]?.root.querySelector('input')?.focus();
  }

  /** Puts `note` straight under the line that has the focus, and says whether one has. */
  annotate(note: HTMLElement): boolean {
    const line = this.#lines.find(({ root }) => root.matches(':focus-within'))?.root;
    if (!line) this.#note.remove();
    else if (line.nextSibling !== this.#note) line.after(this.#note);
    if (line && note.parentNode !== this.#noteCell) this.#noteCell.append(note);
    return line !== undefined;
  }

  #append(index: number): void {
    const number = index + 1;
    const fields = FIELDS.map((name) => {
      const kind: Record<string, string> =
        name === 'labels' ? { autocapitalize: 'off' } : { type: 'number', step: 'any' };
      const input = element('input', { ...kind, 'aria-label': `Cluster ${number} ${name}` });
      onTyping(input, (text, gesture) => this.listener.onType(index, { [name]: text }, gesture));
      return { name, input };
    });
    const remove = button('×', () => this.listener.onRemove(index), { 'aria-label': `Remove cluster ${number}` });
    const cells = [...fields.map(({ input }) => input), remove].map((control) => element('td', {}, control));
    const root = element('tr', {}, element('th', { scope: 'row' }, `${number}`), ...cells);
    this.#body.append(root);
    this.#lines.push({
      root,
      show(row, isOnly) {
        for (const { name, input } of fields) showText(input, row[name]);
        remove.disabled = isOnly;
      },
    });
  }
}
