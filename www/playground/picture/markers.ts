// The rings and boxes over the picture.
import type { Point } from '../../api/types.ts';
import { element, find, refill } from '../dom.ts';
import { rangeOf } from '../state/library.ts';
import type { Store } from '../state/store.ts';
import { type Box, conceptsIn, conceptText, type Edit, editing, isGroup } from '../state/terms.ts';
import { type Place, placesIn, removing, type Term } from '../state/terms.ts';
import { movedBox, movedPoint, placeAt, placeOver, resizedBox } from './geometry.ts';
import { grip } from './grip.ts';
import { type Offer, watchLayout } from './layout.ts';
import { untangle } from './untangle.ts';

interface Marker {
  root: HTMLElement;
  show(place: Place): void;
}

const frame = find('div', 'markers');

const pointOf = ({ body }: Term): Point | undefined => (isGroup(body) ? undefined : body.point);
/** An alternative says so, because the picture may show another in its place. */
const nameOf = ({ term, term: { body }, parent, isRepelled }: Place): string =>
  (parent.join === 'or' ? (parent.terms[0] === term ? 'either ' : 'or ') : '') +
  (isRepelled ? 'NOT ' : '') +
  (isGroup(body) ? `${body.join.toUpperCase()} group` : body.name);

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

function ring(store: Store, id: number, point: Point, pinOf: (id: number) => Edit | undefined): Marker {
  // The ring moves at once, and the expression follows when the worker has parsed it.
  const take = (start = point, pin = pinOf(id)) => {
    return (by: Point): Edit => {
      const moved = (point = movedPoint(start, by, rangeOf(store.now.open)));
      placeAt(root, moved);
      return (expression) => {
        if (!conceptsIn(expression).some(({ term, concept }) => term.id === id && concept.point)) pin?.(expression);
        editing(id, ({ body }) => Object.assign(body, { point: moved }))(expression);
      };
    };
  };
  const root = handle(
    store,
    `ring-${id}`,
    take,
    removing((term) => term.id === id && pointOf(term) !== undefined),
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

export function mountMarkers(store: Store): void {
  let markers = new Map<string, Marker>();
  let offers: Offer[] = [];
  let settled = store.now;

  function showMarkers(): void {
    const wanted = new Map<string, Marker>();
    const want = (key: string, place: Place, make: () => Marker): Marker => {
      const marker = markers.get(key) ?? make();
      marker.show(place);
      wanted.set(key, marker);
      return marker;
    };
    for (const place of placesIn(settled.root)) {
      const { term } = place;
      const [point, box] = [pointOf(term), term.box];
      if (box) want(`box-${term.id}`, place, () => rectangle(store, term, box));
      if (point) want(`ring-${term.id}`, place, () => ring(store, term.id, point, pinOf));
    }
    // A dashed ring has the key of the term that it would become, so one drag both pins it and moves it.
    for (const { term, point } of offers.filter(({ term }) => !wanted.has(`ring-${term.id}`))) {
      const place = { term, parent: settled.root, isRepelled: false };
      want(`ring-${term.id}`, place, () => ring(store, term.id, point, pinOf)).root.classList.add('drawn');
    }
    // Putting an element back would end its drag, so those that stay are left where they are.
    const roots = [...wanted.values()].map((marker) => marker.root);
    if (!frame.querySelector('[data-held]')) {
      if (roots.length !== frame.children.length || roots.some((root, at) => frame.children[at] !== root))
        refill(frame, roots);
    } else {
      for (const [key, { root }] of markers) if (!wanted.has(key)) root.remove();
      frame.append(...roots.filter((root) => !root.isConnected));
    }
    markers = wanted;
    untangle(frame);
  }

  const pinOf = (id: number): Edit | undefined => offers.find(({ term }) => term.id === id)?.pin;
  store.watchSettled((snapshot) => {
    settled = snapshot;
    showMarkers();
  });
  watchLayout(store, (found) => {
    offers = found;
    showMarkers();
  });
  new ResizeObserver(() => untangle(frame)).observe(frame);
}
