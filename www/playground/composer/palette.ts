// The model's vocabulary, as things to add.
import { related } from '../../api/expressions.ts';
import type { Relation, Vocabulary } from '../../api/types.ts';
import { button, element, find } from '../dom.ts';
import { glyph } from '../glyph.ts';
import { freePoint, middleBox } from '../picture/geometry.ts';
import { type OpenModel, rangeOf } from '../state/library.ts';
import type { Store } from '../state/store.ts';
import { adding, type Concept, conceptsIn, type Group, isGroup, removing } from '../state/terms.ts';
import { segments } from './segments.ts';

export const RELATIONS: Relation[] = ['left of', 'right of', 'in front of', 'behind'];
export const PLACES: string[] = [];

interface Palette {
  parts: Node[];
  /** What a click or a drag on the picture adds. */
  chosen(): Concept;
  show?(root: Group): void;
}

const hint = find('p', 'hint');

const objectName = (colour: string, shape: string): string => `${colour} ${shape}`.trim() || 'object';

function scenePalette(store: Store, { colours, shapes }: Extract<Vocabulary, { kind: 'scenes' }>): Palette {
  // An object that the first example lacks. An empty word stands for any.
  let [colour, shape] = [colours[3] ?? '', shapes[2] ?? ''];
  const chosen = (): Concept => ({ name: objectName(colour, shape), subject: { colour, shape } });

  const colourChoice = segments(
    { 'aria-label': 'Colour', class: 'swatches' },
    [...colours, ''].map((value) => {
      const title = value || 'any colour';
      const swatch = element('span', { class: 'swatch', 'data-colour': value });
      return { value, title, content: [swatch, element('span', { class: 'visually-hidden' }, title)] };
    }),
    (value) => showChoice((colour = value), shape),
  );
  const shapeChoice = segments(
    { 'aria-label': 'Shape', class: 'segments' },
    [...shapes, ''].map((value) => ({ value, content: value ? [glyph({ shape: value }), value] : ['any'] })),
    (value) => showChoice(colour, (shape = value)),
  );
  const places = ['at a spot', 'anywhere', 'in a box', ...RELATIONS];
  const where = element('select', { 'aria-label': 'Where' }, ...places.map((place) => new Option(place)));
  const others = [...colours, ''].flatMap((hue) => [...shapes, ''].map((form) => objectName(hue, form)));
  const other = element('select', { 'aria-label': 'Other object' }, ...others.map((name) => new Option(name)));
  const relation = (): Relation | undefined => RELATIONS.find((known) => known === where.value);
  const preview = element('span', { class: 'chosen' });

  function showChoice(hue: string, form: string): void {
    colourChoice.select(hue);
    shapeChoice.select(form);
    shapeChoice.root.dataset.colour = hue;
    other.hidden = relation() === undefined;
    const named = (): (Node | string)[] => [glyph({ colour: hue, shape: form }), objectName(hue, form)];
    preview.replaceChildren(...named());
    hint.replaceChildren(
      element('strong', {}, matchMedia('(pointer: coarse)').matches ? 'Tap' : 'Click', ' the picture'),
      ' to add ',
      element('span', { class: 'chosen' }, ...named()),
      '. Drag to move a ring, or to draw a box.',
    );
  }

  function add(): void {
    const [concept, between] = [chosen(), relation()];
    if (between) concept.name = related(concept.name, between, other.value);
    const [isPlaced, box] = [where.value === 'at a spot', where.value === 'in a box' ? middleBox() : undefined];
    store.edit((root) => {
      const taken = conceptsIn(root).flatMap(({ concept: { point } }) => (point ? [point] : []));
      adding({ ...concept, point: isPlaced ? freePoint(taken, rangeOf(store.now.open)) : undefined }, box)(root);
    });
  }

  where.addEventListener('change', () => showChoice(colour, shape));
  showChoice(colour, shape);
  return {
    chosen,
    parts: [
      element('div', { class: 'row' }, colourChoice.root, shapeChoice.root),
      element('div', { class: 'row' }, preview, where, other, button({ class: 'primary' }, add, 'Add')),
    ],
  };
}

function labelPalette(store: Store, labels: string[]): Palette {
  let latest = '';
  const choose = (name: string): void => {
    latest = name;
    hint.replaceChildren(element('strong', {}, 'Drag out a box'), ' to ask for ', element('code', {}, name), ' there.');
  };
  const holds = (root: Group, name: string): boolean => conceptsIn(root).some(({ concept }) => concept.name === name);
  const toggle = (name: string): void => {
    choose(name);
    const removal = removing(({ body }) => !isGroup(body) && body.name === name);
    store.edit((root) => (holds(root, name) ? removal : adding({ name }))(root));
  };
  const chips = new Map(labels.map((name) => [name, button({ class: 'chip' }, () => toggle(name), name)]));
  choose(labels[0] ?? '');
  return {
    parts: [element('div', { class: 'row labels', role: 'group', 'aria-label': 'Labels' }, ...chips.values())],
    chosen: () => ({ name: latest }),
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

/** Returns a function that gives the chosen concept. */
export function mountPalette(store: Store): () => Concept {
  let shownFor: OpenModel | undefined;
  let palette!: Palette;
  store.watch(({ open, root }) => {
    if (open !== shownFor) {
      shownFor = open;
      const { vocabulary } = open.model.info;
      palette = vocabulary.kind === 'scenes' ? scenePalette(store, vocabulary) : labelPalette(store, open.labels);
      find('div', 'palette').replaceChildren(...palette.parts);
    }
    palette.show?.(root);
  });
  return () => palette.chosen();
}
