import type { Point } from '../api/types.ts';
import { type Component, MARGIN } from './mixtures.ts';

/** Words on a plot, to one `side` of a point of the plane. */
export interface Mark {
  text: string;
  at: Point;
  side: 'above' | 'below' | 'left' | 'right' | 'on' | 'upright';
}

/** Components closer than this share of the window's reach have one name between them. */
const CROWDED = 0.2;

const nameOf = ({ labels, weight }: Component): string =>
  `${labels.join(', ') || 'none'}${weight === 1 ? '' : ` ×${weight}`}`;

const distance = ({ mean }: Component, [x, y]: Point): number => Math.hypot(mean[0] - x, mean[1] - y);

/** One name for each place that has components, on the first side of it where there is room. */
export function namesOf(components: Component[], reach: number): Mark[] {
  const places: [Component, ...Component[]][] = [];
  for (const component of components) {
    const place = places.find(([first]) => distance(first, component.mean) < CROWDED * reach);
    if (place) place.push(component);
    else places.push([component]);
  }
  return places.map((together) => {
    const [{ mean, std }] = together;
    const [x, y] = mean;
    const gap = MARGIN * std;
    const isFree = (height: number): boolean =>
      Math.abs(height) < 0.97 * reach &&
      components.every((other) => together.includes(other) || distance(other, [x, height]) > 4 * other.std);
    const sides: (Omit<Mark, 'text'> & { fits: boolean })[] = [
      { side: 'above', at: [x, y + gap], fits: isFree(y + gap + 0.08 * reach) },
      { side: 'below', at: [x, y - gap], fits: isFree(y - gap - 0.08 * reach) },
      { side: x < 0 ? 'left' : 'right', at: [x + (x < 0 ? -gap : gap), y], fits: Math.abs(x) + gap < 0.8 * reach },
    ];
    const { side, at } = sides.find(({ fits }) => fits) ?? { side: 'on', at: mean };
    return { text: together.map(nameOf).join(' + '), at, side };
  });
}
