import type { Point } from '../../api/types.ts';
import { element } from '../../widget/dom.ts';
import { fractionsOf } from '../plot.ts';
import type { Gesture } from './workspace.ts';

/** In pixels: the width of a handle, and a little air. */
const ROOM = 30;

const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Steps aside from a point, nearest first. */
const DETOURS = Array.from({ length: 15 ** 2 }, (_, cell): Point => [(cell % 15) - 7, Math.floor(cell / 15) - 7]).sort(
  (a, b) => Math.hypot(...a) - Math.hypot(...b),
);

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

/** For each point of a square, in pixels, the nearest place where a handle hides no earlier one. */
function spread(points: Point[], side: number): Point[] {
  const taken: Point[] = [];
  const inside = (at: number): number => clamp(at, ROOM / 2, side - ROOM / 2);
  const isFree = ([x, y]: Point): boolean => taken.every((other) => Math.hypot(other[0] - x, other[1] - y) > ROOM - 1);
  for (const [x, y] of points) {
    const place = ([right, down]: Point): Point => [inside(x + ROOM * right), inside(y + ROOM * down)];
    taken.push(place(DETOURS.find((detour) => isFree(place(detour))) ?? [0, 0]));
  }
  return taken;
}

interface Listener {
  onMove(index: number, to: Point, gesture: Gesture): void;
  onDrop(): void;
}

/** A numbered handle on the plot for each cluster. One that would hide another stands aside, on a line to its cluster. */
export class Handles {
  readonly root = element('div', { class: 'handles' });
  readonly #buttons: HTMLElement[] = [];
  #centres: Point[] = [];
  #reach = 1;
  /** From each centre to its handle, in pixels. They hold still during a drag. */
  #offsets: Point[] = [];
  #drag?: { index: number; from: Point; pointer: Point };
  private readonly listener: Listener;

  constructor(listener: Listener) {
    this.listener = listener;
    new ResizeObserver(() => this.#place()).observe(this.root);
  }

  get isDragging(): boolean {
    return this.#drag !== undefined;
  }

  show(centres: Point[], reach: number): void {
    [this.#centres, this.#reach] = [centres.map(([x, y]) => [x || 0, y || 0]), reach];
    for (const handle of this.#buttons.splice(centres.length)) handle.remove();
    while (this.#buttons.length < centres.length) this.#append(this.#buttons.length);
    this.#place();
  }

  #place(): void {
    const side = this.root.clientWidth;
    if (side === 0) return;
    const points = this.#centres.map((centre) => fractionsOf(centre, this.#reach).map((part) => side * part) as Point);
    const places = this.#drag ? [] : spread(points, side);
    points.forEach(([x, y], index) => {
      const place = places[index];
      if (place) this.#offsets[index] = [place[0] - x, place[1] - y];
      const [right, down] = this.#offsets[index] ?? [0, 0];
      const [tether, turn] = [`${Math.hypot(right, down)}px`, `${Math.atan2(-down, -right)}rad`];
      const properties = { left: `${x + right}px`, top: `${y + down}px`, '--tether': tether, '--turn': turn };
      for (const [name, value] of Object.entries(properties)) this.#buttons[index]?.style.setProperty(name, value);
    });
  }

  #append(index: number): void {
    const name = `Move cluster ${index + 1}, by dragging or with the arrow keys`;
    const handle = element('button', { type: 'button', 'aria-label': name }, `${index + 1}`);
    const centre = (): Point => this.#centres[index] ?? [0, 0];
    const moveTo = (to: number[], gesture: Gesture): void =>
      this.listener.onMove(index, to.map((at) => Number(at.toFixed(2))) as Point, gesture);

    handle.addEventListener('pointerdown', ({ pointerId, clientX, clientY, button }) => {
      if (button !== 0 || this.#drag) return;
      handle.setPointerCapture(pointerId);
      this.#drag = { index, from: centre(), pointer: [clientX, clientY] };
    });
    handle.addEventListener('pointermove', ({ clientX, clientY }) => {
      const [drag, reach] = [this.#drag, this.#reach];
      if (drag?.index !== index) return;
      const { from, pointer } = drag;
      const scale = (2 * reach) / this.root.getBoundingClientRect().width;
      const to = [from[0] + scale * (clientX - pointer[0]), from[1] - scale * (clientY - pointer[1])];
      moveTo(
        to.map((at) => clamp(at, -reach, reach)),
        drag,
      );
    });
    handle.addEventListener('lostpointercapture', () => {
      if (this.#drag?.index !== index) return;
      this.#drag = undefined;
      this.#place();
      this.listener.onDrop();
    });

    let keying = {};
    handle.addEventListener('focus', () => (keying = {}));
    handle.addEventListener('keydown', (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      // A round step of from 1% to 10% of the reach.
      const step = 10 ** Math.floor(Math.log10(this.#reach) - 1);
      moveTo([centre()[0] + step * arrow[0], centre()[1] + step * arrow[1]], keying);
    });
    this.#buttons.push(handle);
    this.root.append(handle);
  }
}
