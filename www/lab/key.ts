import { element } from '../widget/dom.ts';
import { type Attributes, shape } from './svg.ts';

export const SWATCH_SIZE = 16;

export interface KeyEntry {
  words: string;
  /** The outline of the swatch, as a path, and its look. */
  swatch: Attributes & { d: string };
}

export const SQUARE = 'M1 1H15V15H1Z';
export const disc = (radius: number): string =>
  `M${8 - radius} 8a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Says what the marks of a figure mean. */
export class Key {
  readonly root = element('ul', { class: 'key' });
  entries: KeyEntry[] = [];

  constructor(entries: KeyEntry[] = []) {
    this.show(entries);
  }

  show(entries: KeyEntry[]): void {
    this.entries = entries;
    const box = { width: SWATCH_SIZE, height: SWATCH_SIZE, 'aria-hidden': 'true' };
    this.root.replaceChildren(
      ...entries.map(({ words, swatch }) => element('li', {}, shape('svg', box, shape('path', swatch)), words)),
    );
  }
}
