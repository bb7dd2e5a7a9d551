import { element, find } from '../../dom.ts';
import type { Concept, Group } from '../../state/terms.ts';

/** A model's vocabulary, as things to add. */
export interface Palette {
  parts: Node[];
  /** What the text field offers to complete. */
  words: string[];
  /** What a click or a drag on the picture adds. */
  chosen(): Concept | undefined;
  show?(root: Group): void;
}

export const OPERATORS = ['AND', 'OR', 'NOT', 'MEAN', 'IN'];

/** The line under the picture. */
export const hint = find('p', 'hint');

export function hintAtBox(name: string): void {
  hint.replaceChildren(element('strong', {}, 'Drag out a box'), ' to ask for ', element('code', {}, name), ' there.');
}
