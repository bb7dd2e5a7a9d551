// The rings and boxes over the picture.
import type { Point } from '../../api/types.ts';
import { element, find, refill } from '../dom.ts';
import { rangeOf } from '../state/library.ts';
import type { Store } from '../state/store.ts';
import { type Box, conceptsIn, conceptText, type Edit, editing, groupOf, isGroup } from '../state/terms.ts';
import { type Place, placesIn, removing, type Term } from '../state/terms.ts';
import { movedBox, movedPoint, placeAt, placeOver, resizedBox } from './geometry.ts';
import { grip } from './grip.ts';
import { hasLayout, watchReport } from './picture.ts';

interface Marker {
  root: HTMLElement;
  show(place: Place): void;
}

const frame = find('div', 'markers');

const pointOf = ({ body }: Term): Point | undefined => (isGroup(body) ? undefined : body.point);
const nameOf = ({ term: { body }, isRepelled }: Place): string =>
  (isRepelled ? 'NOT ' : '') + (isGroup(body) ? `${body.join.toUpperCase()} group` : body.name);

function handle(store: Store, key: string, take: () => (by: Point) => Edit, removal: Edit): HTMLButtonElement {
  const made = element('button', { type: 'button', 'data-key': key, 'aria-describedby': 'marker-help' });
  grip(made, frame, {
    take() {
      const editFor = take();
      return (by) => store.edit(editFor(by), made);
    },
    release: () => store.endGesture(),
    remove: () => store.edit(removal),
  });
  return made;
}

function ring(store: Store, { id }: Term, point: Point): Marker {
  // The ring moves at once, and the expression follows when the worker has parsed it.
  const take = (start = point) => {
    return (by: Point): Edit => {
      const moved = (point = movedPoint(start, by, rangeOf(store.now.open)));
      placeAt(root, moved);
      return editing(id, ({ body }) => Object.assign(body, { point: moved }));
    };
  };
  const root = handle(
    store,
    `ring-${id}`,
    take,
    removing((term) => term.id === id),
  );
  const tag = element('span', { class: 'tag' });
  root.append(tag);
  return {
    root,
    show(place) {
      point = pointOf(place.term) ?? point;
      placeAt(root, point);
      root.className = place.isRepelled ? 'ring repelled' : 'ring';
      tag.textContent = nameOf(place);
      root.ariaLabel = `Move ${conceptText({ name: nameOf(place), point })}`;
    },
  };
}

function rectangle(store: Store, { id }: Term, box: Box): Marker {
  const boxHandle = (kind: string, reshape: (start: Box, by: Point) => Box): HTMLButtonElement => {
    const take = (start = box) => {
      return (by: Point): Edit => {
        const reshaped = (box = reshape(start, by));
        placeOver(root, reshaped);
        return editing(id, (term) => (term.box = reshaped));
      };
    };
    const made = handle(
      store,
      `${kind}-${id}`,
      take,
      editing(id, (term) => delete term.box),
    );
    made.className = kind;
    return made;
  };
  const [tag, corner] = [boxHandle('tag', movedBox), boxHandle('corner', resizedBox)];
  const root = element('div', { class: 'box' }, tag, corner);
  return {
    root,
    show(place) {
      box = place.term.box ?? box;
      placeOver(root, box);
      tag.textContent = nameOf(place);
      tag.ariaLabel = `Move the box of ${nameOf(place)}`;
      corner.ariaLabel = `Resize the box of ${nameOf(place)}`;
    },
  };
}

/** The places that grounding chose. They are not in the expression, so they cannot be moved. */
function mountLayout(store: Store): void {
  const layer = find('div', 'layout-marks');
  let latest: unknown;
  watchReport((report) => {
    latest = report;
    if (!report || !hasLayout(report)) {
      layer.replaceChildren();
      return;
    }
    const { model } = store.now.open;
    const conceptsOf = async (text: string) =>
      conceptsIn(groupOf(await model.parse(text))).map(({ concept }) => concept);
    Promise.all([conceptsOf(report.expression), conceptsOf(report.sampled)]).then(
      ([asked, sampled]) => {
        if (latest !== report) return;
        const typed = new Set(asked.map(conceptText));
        const marks = sampled.flatMap((concept) => {
          if (!concept.point || typed.has(conceptText(concept))) return [];
          const mark = element('div', { class: 'ring drawn' }, element('span', { class: 'tag' }, concept.name));
          placeAt(mark, concept.point);
          return [mark];
        });
        layer.replaceChildren(...marks);
      },
      // The last frame of one model can arrive after the change to another, which does not know its words.
      () => layer.replaceChildren(),
    );
  });
}

export function mountMarkers(store: Store): void {
  let markers = new Map<string, Marker>();
  store.watchSettled(({ root }) => {
    const wanted = new Map<string, Marker>();
    const want = (key: string, place: Place, make: () => Marker): void => {
      const marker = markers.get(key) ?? make();
      marker.show(place);
      wanted.set(key, marker);
    };
    for (const place of placesIn(root)) {
      const { term } = place;
      const [point, box] = [pointOf(term), term.box];
      if (box) want(`box-${term.id}`, place, () => rectangle(store, term, box));
      if (point) want(`ring-${term.id}`, place, () => ring(store, term, point));
    }
    // Putting an element back would end its drag.
    if ([...wanted.keys()].join() !== [...markers.keys()].join()) {
      refill(
        frame,
        [...wanted.values()].map((marker) => marker.root),
      );
    }
    markers = wanted;
  });
  mountLayout(store);
}
