import { related } from '../../../api/expressions.ts';
import type { Relation, Vocabulary } from '../../../api/types.ts';
import { button, element } from '../../dom.ts';
import { glyph } from '../../glyph.ts';
import { freePoint, middleBox } from '../../picture/geometry.ts';
import { rangeOf } from '../../state/library.ts';
import type { Store } from '../../state/store.ts';
import { adding, type Concept, conceptsIn } from '../../state/terms.ts';
import { segments, swatches } from '../segments.ts';
import { hint, OPERATORS, type Palette } from './palette.ts';

const RELATIONS: Relation[] = ['left of', 'right of', 'in front of', 'behind', 'next to'];
const ZONES = ['on the left', 'on the right', 'at the top', 'at the bottom', 'in the middle'];

const objectName = (colour: string, shape: string): string => `${colour} ${shape}`.trim() || 'object';

export function scenePalette(store: Store, { colours, shapes }: Extract<Vocabulary, { kind: 'scenes' }>): Palette {
  // An object that the first example lacks. An empty word stands for any.
  let [colour, shape] = [colours[3] ?? '', shapes[2] ?? ''];
  const chosen = (): Concept => ({ name: objectName(colour, shape), subject: { colour, shape } });

  const colourChoice = swatches(colours, 'any colour', (value) => showChoice((colour = value), shape));
  const shapeChoice = segments(
    { 'aria-label': 'Shape', class: 'segments' },
    [...shapes, ''].map((value) => ({ value, content: value ? [glyph({ shape: value }), value] : ['any'] })),
    (value) => showChoice(colour, (shape = value)),
  );
  const places = ['at a spot', 'anywhere', 'in a box', ...ZONES, ...RELATIONS];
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
    if (ZONES.includes(where.value)) concept.name += ` ${where.value}`;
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
    words: [...colours, ...shapes, ...OPERATORS, 'ONLY', 'at', ...RELATIONS, ...ZONES, 'object'],
    parts: [
      element('div', { class: 'row' }, colourChoice.root, shapeChoice.root),
      element('div', { class: 'row' }, preview, where, other, button({ class: 'primary' }, add, 'Add')),
    ],
  };
}
