// Clicking the picture places the chosen object, and dragging across it draws a box.
import type { Point } from '../../api/types.ts';
import { find } from '../dom.ts';
import { rangeOf } from '../state/library.ts';
import type { Store } from '../state/store.ts';
import { adding, type Concept } from '../state/terms.ts';
import { boxBetween, movedPoint, offset, placeOver, pointerPoint } from './geometry.ts';

/** A press that moves less than this is a click. */
const SLOP = 0.03;

export function mountGround(store: Store, chosen: () => Concept | undefined): void {
  const ground = find('div', 'ground');
  const draft = find('div', 'draft-box');
  let start: Point | undefined;
  let isBox = false;

  ground.addEventListener('pointerdown', (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    ground.setPointerCapture(event.pointerId);
    start = pointerPoint(event, ground);
    isBox = false;
  });
  ground.addEventListener('pointermove', (event) => {
    if (!start || !event.isPrimary) return;
    const end = pointerPoint(event, ground);
    isBox ||= Math.hypot(...offset(start, end)) > SLOP;
    draft.hidden = !isBox;
    placeOver(draft, boxBetween(start, end));
  });
  // A swipe that scrolls the page ends in `pointercancel`, and so adds nothing.
  ground.addEventListener('pointerup', (event) => {
    const concept = chosen();
    if (start && isBox && concept) store.edit(adding(concept, boxBetween(start, pointerPoint(event, ground))));
  });
  ground.addEventListener('lostpointercapture', () => {
    start = undefined;
    draft.hidden = true;
  });
  ground.addEventListener('click', (event) => {
    const concept = chosen();
    if (isBox || event.detail > 1 || !concept?.subject) return;
    const point = movedPoint(pointerPoint(event, ground), [0, 0], rangeOf(store.now.open));
    store.edit(adding({ ...concept, point }));
  });
}
