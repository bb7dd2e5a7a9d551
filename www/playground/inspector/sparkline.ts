import { svg } from '../dom.ts';

export interface Sparkline {
  root: SVGElement;
  /** Puts the cursor on a value. */
  mark(index: number): void;
}

/** Values over the steps, as an area from zero. The top edge is 1, and the bottom edge is `least`. */
export function sparkline(values: number[], least: 0 | -1): Sparkline {
  const across = (index: number): number => index / Math.max(1, values.length - 1);
  const area = (side: 'above' | 'below', clip: (value: number, zero: number) => number): SVGElement => {
    const points = values.map((value, index) => `${across(index)},${-clip(value, 0)}`);
    return svg('polygon', { class: side, points: `0,0 ${points.join(' ')} 1,0` });
  };
  const cursor = svg('path', { class: 'cursor' });
  const frame = {
    class: 'sparkline',
    viewBox: `0 -1 1 ${1 - least}`,
    preserveAspectRatio: 'none',
    'aria-hidden': 'true',
  };
  return {
    root: svg('svg', frame, area('above', Math.max), area('below', Math.min), svg('path', { d: 'M0 0h1' }), cursor),
    mark: (index) => cursor.setAttribute('d', `M${across(index)} -1V${-least}`),
  };
}
