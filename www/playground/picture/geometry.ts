// Places on the picture, in fractions of its width, rounded so that the text stays short.
import type { Point } from '../../api/types.ts';
import { percent } from '../dom.ts';
import type { Box } from '../state/terms.ts';

export type Range = [least: number, most: number];

export const SMALLEST_BOX = 0.1;

const round = (value: number): number => Math.round(100 * value) / 100;
const clamp = (value: number, [least, most]: Range): number => Math.min(most, Math.max(least, value));
const perAxis = (value: (axis: 0 | 1) => number): Point => [value(0), value(1)];

export function pointerPoint({ clientX, clientY }: MouseEvent, frame: Element): Point {
  const { left, top, width, height } = frame.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

export const offset = (from: Point, to: Point): Point => perAxis((axis) => to[axis] - from[axis]);

export const movedPoint = (point: Point, by: Point, range: Range): Point =>
  perAxis((axis) => clamp(round(point[axis] + by[axis]), range));

export function movedBox({ from, to }: Box, by: Point): Box {
  const allowed = perAxis((axis) => clamp(by[axis], [-from[axis], 1 - to[axis]]));
  return { from: movedPoint(from, allowed, [0, 1]), to: movedPoint(to, allowed, [0, 1]) };
}

export const resizedBox = ({ from, to }: Box, by: Point): Box => ({
  from,
  to: perAxis((axis) => round(clamp(to[axis] + by[axis], [from[axis] + SMALLEST_BOX, 1]))),
});

/** The box between two corners, grown if it is too thin to hold anything. */
export function boxBetween(start: Point, end: Point): Box {
  const from = perAxis((axis) => round(clamp(Math.min(start[axis], end[axis]), [0, 1 - SMALLEST_BOX])));
  return resizedBox({ from, to: perAxis((axis) => Math.max(start[axis], end[axis])) }, [0, 0]);
}

/** Of nine places, the one that is farthest from those taken. */
export function freePoint(taken: Point[], range: Range): Point {
  const lines = [0.5, 0.25, 0.75];
  const places = lines.flatMap((y) => lines.map((x) => movedPoint([x, y], [0, 0], range)));
  const room = (place: Point): number => Math.min(...taken.map((point) => Math.hypot(...offset(point, place))));
  return places.reduce((best, place) => (room(place) > room(best) ? place : best));
}

export const middleBox = (): Box => ({ from: [0.25, 0.25], to: [0.75, 0.75] });

export function placeAt({ style }: HTMLElement, [x, y]: Point): void {
  style.left = percent(x);
  style.top = percent(y);
}

export function placeOver(target: HTMLElement, { from, to }: Box): void {
  placeAt(target, from);
  const [width, height] = offset(from, to);
  target.style.width = percent(width);
  target.style.height = percent(height);
}
