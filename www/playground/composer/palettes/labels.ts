import { button, element } from '../../dom.ts';
import type { Store } from '../../state/store.ts';
import { adding, conceptsIn, type Group, isGroup, removing } from '../../state/terms.ts';
import { hint, hintAtBox, OPERATORS, type Palette } from './palette.ts';

export function labelPalette(store: Store, labels: string[]): Palette {
  let [latest] = labels;
  if (latest === undefined) {
    hint.replaceChildren();
    return {
      parts: [element('p', { class: 'small' }, 'This model has no labels, so only its seed can change the picture.')],
      words: [],
      chosen: () => undefined,
    };
  }
  const holds = (root: Group, name: string): boolean => conceptsIn(root).some(({ concept }) => concept.name === name);
  const toggle = (name: string): void => {
    hintAtBox((latest = name));
    const removal = removing(({ body }) => !isGroup(body) && body.name === name);
    store.edit((root) => (holds(root, name) ? removal : adding({ name }))(root));
  };
  const chips = new Map(labels.map((name) => [name, button({ class: 'chip' }, () => toggle(name), name)]));
  hintAtBox(latest);
  return {
    parts: [element('div', { class: 'row labels', role: 'group', 'aria-label': 'Labels' }, ...chips.values())],
    words: [...labels, ...OPERATORS],
    chosen: () => ({ name: latest ?? '' }),
    show(root) {
      for (const [name, chip] of chips) {
        const uses = conceptsIn(root).filter(({ concept }) => concept.name === name);
        const isRuledOut = uses.length > 0 && uses.every(({ isRepelled }) => isRepelled);
        chip.ariaPressed = isRuledOut ? 'mixed' : String(uses.length > 0);
        chip.textContent = isRuledOut ? `NOT ${name}` : name;
      }
    },
  };
}
