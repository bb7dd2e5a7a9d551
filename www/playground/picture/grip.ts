import type { Point } from '../../api/types.ts';
import { offset, pointerPoint } from './geometry.ts';

const ARROWS = new Map<string, Point>([
  ['ArrowLeft', [-1, 0]],
  ['ArrowRight', [1, 0]],
  ['ArrowUp', [0, -1]],
  ['ArrowDown', [0, 1]],
]);
const NUDGE = 0.02;
const LONG_NUDGE = 0.1;

export interface Grip {
  /** Gives the function that moves the thing by an offset from where it is now. */
  take(): (by: Point) => void;
  release(): void;
  remove(): void;
}

/** Lets a mouse, a finger or the arrow keys move a handle on the picture. */
export function grip(handle: HTMLElement, frame: Element, actions: Grip): void {
  let drag: { start: Point; move: (by: Point) => void } | undefined;
  handle.addEventListener('pointerdown', (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    handle.setPointerCapture(event.pointerId);
    handle.toggleAttribute('data-held', true);
    drag = { start: pointerPoint(event, frame), move: actions.take() };
  });
  handle.addEventListener('pointermove', (event) => {
    if (event.isPrimary) drag?.move(offset(drag.start, pointerPoint(event, frame)));
  });
  handle.addEventListener('lostpointercapture', () => {
    handle.toggleAttribute('data-held', false);
    drag = undefined;
    actions.release();
  });
  handle.addEventListener('blur', () => actions.release());
  handle.addEventListener('keydown', (event) => {
    // With Alt, an arrow is Back or Forward.
    if (event.altKey || event.metaKey || event.ctrlKey) return;
    const arrow = ARROWS.get(event.key);
    const length = event.shiftKey ? LONG_NUDGE : NUDGE;
    if (arrow) actions.take()([length * arrow[0], length * arrow[1]]);
    else if (event.key === 'Delete' || event.key === 'Backspace') actions.remove();
    else return;
    event.preventDefault();
  });
}
