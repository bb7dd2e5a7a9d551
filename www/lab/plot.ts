import type { Point } from '../api/types.ts';
import { element } from '../widget/dom.ts';
import { contour } from './contour.ts';
import { paintHeat } from './heat.ts';
import { disc, type KeyEntry } from './key.ts';
import { type Component, USUAL_REACH } from './mixtures.ts';
import { type Mark, namesOf } from './names.ts';
import { COLOURS, shape } from './svg.ts';

/** The side of a plot, in the units of its shapes. */
export const PLOT_SIZE = 400;
export const PARTICLE = { fill: COLOURS.particle, 'fill-opacity': 0.55, r: 1.1 };
const LINE = { fill: 'none', 'stroke-linecap': 'round' };
export const LOOKS = {
  cluster: { fill: 'currentColor', 'fill-opacity': 0.07, stroke: 'currentColor', 'stroke-opacity': 0.25 },
  conjunction: { ...LINE, stroke: 'currentColor', 'stroke-width': 1.25 },
  product: { ...LINE, stroke: COLOURS.product, 'stroke-width': 5, opacity: 0.55 },
  arrow: { ...LINE, stroke: COLOURS.particle, 'stroke-width': 1.5, 'stroke-linejoin': 'round' },
};
export const CLUSTER_ENTRY: KeyEntry = { words: 'A cluster', swatch: { d: disc(7), ...LOOKS.cluster } };
/** An outline goes around this much of its distribution. */
const OUTLINED_MASS = 0.98;
/** In standard deviations: a disc holds the same share of its component. */
const DISC_RADIUS = 2.8;

export function pairsOf(points: Float32Array): Point[] {
  return Array.from({ length: points.length / 2 }, (_, index) => [points[2 * index] ?? 0, points[2 * index + 1] ?? 0]);
}

/** A point of the plane, as fractions of a window from its top left corner. */
export const fractionsOf = ([x, y]: Point, reach: number): Point => [0.5 + x / (2 * reach), 0.5 - y / (2 * reach)];

/** A square window on the plane. Whatever takes the page's colours is SVG or text, so it follows any theme. */
export class Plot {
  readonly #heat = element('canvas', { class: 'heat', width: '1', height: '1' });
  readonly #particles = element('canvas', { class: 'particles', width: '1', height: '1' });
  readonly #discs = shape('g', LOOKS.cluster);
  readonly #product = shape('path', { class: 'product', ...LOOKS.product });
  readonly #conjunction = shape('path', { class: 'conjunction', ...LOOKS.conjunction });
  readonly #arrows = shape('path', { class: 'arrows', ...LOOKS.arrow });
  readonly lines = shape(
    'svg',
    { viewBox: `0 0 ${PLOT_SIZE} ${PLOT_SIZE}` },
    ...[this.#discs, this.#product, this.#conjunction, this.#arrows],
  );
  readonly #words = element('div', { class: 'marks' });
  readonly #corner = element('span', { class: 'corner' });
  readonly #picture = element('div', { role: 'img' }, this.#heat, this.lines, this.#particles, this.#words);
  readonly root = element('div', { class: 'plot' }, this.#picture, this.#corner);
  #reach = USUAL_REACH;
  /** Stands in for the components' names. */
  axes?: Mark[];
  marks: Mark[] = [];
  points: Float32Array = new Float32Array();

  constructor(description: string) {
    this.#picture.setAttribute('aria-label', description);
  }

  get heat(): HTMLCanvasElement | undefined {
    return this.#heat.width > 1 ? this.#heat : undefined;
  }

  /** A point of the plane, in the units of the plot's shapes. */
  locate(point: Point): Point {
    return fractionsOf(point, this.#reach).map((fraction) => PLOT_SIZE * fraction) as Point;
  }

  /** Begins a new drawing. */
  showComponents(components: Component[], reach: number): void {
    this.#reach = reach;
    this.root.classList.remove('stale');
    this.showCorner('');
    const discOf = ({ mean, std }: Component): SVGElement => {
      const [cx, cy] = this.locate(mean);
      return shape('circle', { cx, cy, r: (PLOT_SIZE * DISC_RADIUS * std) / (2 * reach) });
    };
    this.#discs.replaceChildren(...components.map(discOf));
    this.marks = this.axes ?? namesOf(components, reach);
    const words = this.marks.map(({ text, at, side }) => {
      const made = element('span', { class: side }, text);
      [made.style.left = '', made.style.top = ''] = fractionsOf(at, reach).map((fraction) => `${100 * fraction}%`);
      return made;
    });
    this.#words.replaceChildren(...words);
  }

  /** Until the next drawing begins. */
  markStale(): void {
    this.root.classList.add('stale');
    this.showCorner(this.#discs.childElementCount > 0 ? 'Out of date' : '');
  }

  showCorner(text: string): void {
    this.#corner.textContent = text;
  }

  showOutlines(conjunction: Float32Array | undefined, product: Float32Array | undefined): void {
    this.#conjunction.setAttribute('d', conjunction ? contour(conjunction, OUTLINED_MASS, PLOT_SIZE) : '');
    this.#product.setAttribute('d', product ? contour(product, OUTLINED_MASS, PLOT_SIZE) : '');
  }

  showHeat(map: Float32Array, limit: number, presence: Float32Array): void {
    this.#discs.setAttribute('fill', 'none');
    paintHeat(this.#heat, map, limit, presence);
  }

  /** One arrow in each cell of a square grid. One of length 1 fills most of its cell, and none outgrows it. */
  showArrows(vectors: Point[]): void {
    const cells = Math.sqrt(vectors.length);
    const side = PLOT_SIZE / cells;
    const arrows = vectors.map(([right, up], cell) => {
      const [length, angle] = [0.9 * side * Math.tanh(Math.hypot(right, up)), Math.atan2(-up, right)];
      const step = (by: number, turn = 0): string =>
        `${(by * Math.cos(angle + turn)).toFixed(2)} ${(by * Math.sin(angle + turn)).toFixed(2)}`;
      const head = Math.min(7, length / 2);
      const centre = `${side * ((cell % cells) + 0.5)} ${side * (Math.floor(cell / cells) + 0.5)}`;
      return `M${centre}m${step(-length / 2)}l${step(length)}m${step(-head, 0.5)}l${step(head, 0.5)}l${step(-head, -0.5)}`;
    });
    this.#arrows.setAttribute('d', arrows.join(''));
  }

  showParticles(points: Float32Array): void {
    this.points = points;
    // At least two pixels to each of the page's, so that it stays sharp if the window grows.
    const size = Math.round((this.root.clientWidth || PLOT_SIZE) * Math.max(devicePixelRatio, 2));
    if (this.#particles.width !== size) this.#particles.width = this.#particles.height = size;
    const context = this.#particles.getContext('2d');
    if (!context) return;
    context.clearRect(0, 0, size, size);
    context.fillStyle = PARTICLE.fill;
    context.globalAlpha = PARTICLE['fill-opacity'];
    const radius = Math.max(1.3, (PARTICLE.r * size) / PLOT_SIZE);
    for (const point of pairsOf(points)) {
      const [across, down] = fractionsOf(point, this.#reach);
      context.beginPath();
      context.arc(size * across, size * down, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}
