import { element } from '../widget/dom.ts';
import { contour } from './contour.ts';
import { paintHeat } from './heat.ts';
import { type Component, MARGIN, USUAL_REACH } from './mixtures.ts';

/** A mid-tone, which shows on a light page and on a dark one. */
const PARTICLE_COLOUR = 'rgb(76 126 243 / 55%)';
/** An outline goes around this much of its distribution. */
const OUTLINED_MASS = 0.98;
/** In standard deviations: a disc holds the same share of its component. */
const DISC_RADIUS = 2.8;

function shape(tag: string, attributes: Record<string, string | number>, ...children: Node[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Puts an absolutely placed child of a plot at a point of the plane. */
export function placeAt({ style }: HTMLElement, [x, y]: [number, number], reach: number): void {
  style.left = `${50 + (50 * x) / reach}%`;
  style.top = `${50 - (50 * y) / reach}%`;
}

const nameOf = ({ labels, weight }: Component): string =>
  `${labels.join(', ') || 'none'}${weight === 1 ? '' : ` ×${weight}`}`;

/** One name for each place that has components, on the first side of it where there is room. */
function namesOf(components: Component[], reach: number): HTMLElement[] {
  return components.flatMap((component) => {
    const { mean, std } = component;
    const together = components.filter((other) => Math.hypot(other.mean[0] - mean[0], other.mean[1] - mean[1]) < 0.05);
    if (together[0] !== component) return [];
    const [x, y] = mean;
    const gap = MARGIN * std;
    const isFree = (height: number): boolean =>
      Math.abs(height) < 0.97 * reach &&
      components.every(
        (other) => together.includes(other) || Math.hypot(other.mean[0] - x, other.mean[1] - height) > 4 * other.std,
      );
    const sides: { side: string; at: [number, number]; fits: boolean }[] = [
      { side: 'above', at: [x, y + gap], fits: isFree(y + gap + 0.08 * reach) },
      { side: 'below', at: [x, y - gap], fits: isFree(y - gap - 0.08 * reach) },
      { side: x < 0 ? 'left' : 'right', at: [x + (x < 0 ? -gap : gap), y], fits: Math.abs(x) + gap < 0.8 * reach },
    ];
    const { side, at } = sides.find(({ fits }) => fits) ?? { side: 'on', at: mean };
    const name = element('span', { class: `name ${side}` }, together.map(nameOf).join(' + '));
    placeAt(name, at, reach);
    return [name];
  });
}

/** A square window on the plane. Whatever takes the page's colours is SVG or text, so it follows any theme. */
export class Plot {
  readonly #heat = element('canvas', { class: 'heat', width: '1', height: '1' });
  readonly #particles = element('canvas', { class: 'particles', width: '1', height: '1' });
  readonly #discs = shape('g', { class: 'discs' });
  readonly #product = shape('path', { class: 'product' });
  readonly #conjunction = shape('path', { class: 'conjunction' });
  readonly #names = element('div', { class: 'names' });
  readonly #picture = element(
    'div',
    { role: 'img' },
    this.#heat,
    shape('svg', { viewBox: '0 0 1 1' }, this.#discs, this.#product, this.#conjunction),
    this.#particles,
    this.#names,
  );
  readonly root = element('div', { class: 'plot' }, this.#picture);
  #reach = USUAL_REACH;

  constructor(description: string) {
    this.#picture.setAttribute('aria-label', description);
  }

  showComponents(components: Component[], reach: number): void {
    this.#reach = reach;
    const disc = ({ mean: [x, y], std }: Component): SVGElement =>
      shape('circle', { cx: 0.5 + x / (2 * reach), cy: 0.5 - y / (2 * reach), r: (DISC_RADIUS * std) / (2 * reach) });
    this.#discs.replaceChildren(...components.map(disc));
    this.#names.replaceChildren(...namesOf(components, reach));
  }

  showOutlines(conjunction: Float32Array | undefined, product: Float32Array | undefined): void {
    this.#conjunction.setAttribute('d', conjunction ? contour(conjunction, OUTLINED_MASS) : '');
    this.#product.setAttribute('d', product ? contour(product, OUTLINED_MASS) : '');
  }

  showHeat(map: Float32Array, limit: number, presence: Float32Array): void {
    this.root.classList.add('mapped');
    paintHeat(this.#heat, map, limit, presence);
  }

  showParticles(points: Float32Array): void {
    // At least two pixels to each of the page's, so that it stays sharp if the window grows.
    const size = Math.round(Math.max(this.root.clientWidth, 160) * Math.max(devicePixelRatio, 2));
    if (this.#particles.width !== size) this.#particles.width = this.#particles.height = size;
    const context = this.#particles.getContext('2d');
    if (!context) return;
    context.clearRect(0, 0, size, size);
    context.fillStyle = PARTICLE_COLOUR;
    const scale = size / (2 * this.#reach);
    const radius = Math.max(1.3, size / 380);
    for (let index = 0; index < points.length; index += 2) {
      const [x = 0, y = 0] = [points[index], points[index + 1]];
      context.beginPath();
      context.arc(size / 2 + x * scale, size / 2 - y * scale, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}
