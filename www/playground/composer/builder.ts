// The expression as rows of controls, one for each term.
import { button, element, find, refill } from '../dom.ts';
import { glyph, icon } from '../glyph.ts';
import { middleBox } from '../picture/geometry.ts';
import type { Store } from '../state/store.ts';
import {
  type Edit,
  editing,
  type Group,
  grouping,
  isGroup,
  isOneConcept,
  type Join,
  outlineOf,
} from '../state/terms.ts';
import { placesIn, removing, type Term, ungrouping } from '../state/terms.ts';
import { type Segments, segments } from './segments.ts';
import { followSlider } from './slider.ts';

const JOINS: Record<Join, string> = {
  and: 'all of these',
  or: 'one of these',
  mean: 'between these',
  only: 'these objects and no others',
  joint: 'all of these, read as one concept',
};
const WEIGHTS = { least: -2, most: 4 };

function joinControl(label: string, choose: (join: Join) => void): Segments<Join> {
  const choices = Object.entries(JOINS).map(([value, title]) => ({
    value: value as Join,
    title,
    content: [value.toUpperCase()],
  }));
  return segments({ 'aria-label': label, class: 'segments operators' }, choices, choose);
}

export function mountBuilder(store: Store): void {
  const container = find('div', 'builder');
  const rootJoin = joinControl('Join the terms with', (join) => store.edit((root) => (root.join = join)));
  find('div', 'root-join').append(rootJoin.root);
  /** For each row, what brings it up to date. */
  const updates = new Map<number, (term: Term) => void>();
  let outline: string | undefined;

  function row({ id, body }: Term, index: number, siblings: Term[]): HTMLElement {
    const name = isGroup(body) ? 'the group' : body.name;
    const action = (kind: string, label: string, edit: Edit, content: Node | string): HTMLButtonElement =>
      button(
        { class: kind, 'aria-label': label, title: label, 'data-key': `${kind}-${id}` },
        () => store.edit(edit),
        content,
      );

    const flip = editing(id, (term) => (term.isNegated = !term.isNegated));
    const negate = action('toggle not', `NOT ${name}`, flip, 'NOT');
    const rebox = editing(id, (term) => (term.box = term.box ? undefined : middleBox()));
    const confine = action('toggle in', `${name} IN a box`, rebox, 'IN');
    const nest = isGroup(body)
      ? action('quiet nest', 'Ungroup', ungrouping(id), icon('ungroup'))
      : action('quiet nest', `Group ${name} with the term above`, grouping(id), icon('group'));
    nest.disabled = !isGroup(body) && (index === 0 || siblings.length < 3);
    const remove = action(
      'quiet remove',
      `Remove ${name}`,
      removing((term) => term.id === id),
      icon('remove'),
    );

    const slider = element('input', {
      type: 'range',
      step: '0.1',
      'aria-label': `Weight of ${name}`,
      'data-key': `weight-${id}`,
    });
    const reading = element('span', { class: 'reading', 'aria-hidden': 'true' });
    followSlider(store, slider, (weight) => {
      reading.textContent = `×${weight}`;
      store.edit(
        editing(id, (term) => (term.weight = weight)),
        slider,
      );
    });

    const where = element('span', { class: 'where' });
    const join = isGroup(body)
      ? joinControl('Join the group with', (chosen) =>
          store.edit(editing(id, (term) => Object.assign(term.body, { join: chosen }))),
        )
      : undefined;
    const subject = !isGroup(body) && body.subject ? [glyph(body.subject)] : [];
    const title = element(
      'span',
      { class: 'name' },
      ...(join ? [join.root] : [...subject, element('span', {}, name, ' ', where)]),
    );
    const controls = element(
      'div',
      { class: 'term' },
      title,
      negate,
      element('span', { class: 'weight' }, slider, reading),
      confine,
      nest,
      remove,
    );

    updates.set(id, (term) => {
      negate.ariaPressed = String(term.isNegated);
      confine.ariaPressed = String(term.box !== undefined);
      // A typed weight can be beyond the usual ends.
      slider.min = String(Math.min(Number(slider.min), WEIGHTS.least, Math.floor(term.weight)));
      slider.max = String(Math.max(Number(slider.max), WEIGHTS.most, Math.ceil(term.weight)));
      slider.valueAsNumber = term.weight;
      reading.textContent = `×${term.weight}`;
      if (isGroup(term.body)) join?.select(term.body.join);
      else where.textContent = term.body.point ? `at ${term.body.point.join(', ')}` : '';
    });
    return isGroup(body) ? element('li', { class: 'group' }, controls, list(body)) : element('li', {}, controls);
  }

  const list = (group: Group): HTMLElement =>
    element('ul', isOneConcept(group) ? { class: 'members' } : {}, ...group.terms.map(row));
  const empty = element('p', { class: 'empty' }, 'With no concepts, the model draws whatever it likes.');

  store.watchSettled(({ root, open }) => {
    const hasObjects = open.model.info.vocabulary.kind === 'scenes';
    if (outlineOf(root) !== outline) {
      outline = outlineOf(root);
      updates.clear();
      refill(container, [root.terms.length > 0 ? list(root) : empty]);
    }
    rootJoin.root.classList.toggle('unneeded', root.terms.length < (hasObjects ? 1 : 2));
    rootJoin.select(root.join);
    for (const { term } of placesIn(root)) updates.get(term.id)?.(term);
  });
}
