import { svg } from './dom.ts';
import type { Concept } from './state/terms.ts';

/** Each shape's outline, and its lit face. */
const SHAPES = new Map([
  ['cube', ['M10 1.5l7.5 4v9l-7.5 4-7.5-4v-9z', 'M10 1.5l7.5 4-7.5 4-7.5-4z']],
  ['sphere', ['M2 10a8 8 0 1 0 16 0 8 8 0 1 0-16 0', 'M5 7.5a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0']],
  ['cylinder', ['M4 4.5a6 3 0 0 1 12 0v11a6 3 0 0 1-12 0z', 'M4 4.5a6 3 0 1 0 12 0 6 3 0 1 0-12 0']],
]);
const ANY_SHAPE = ['M7 3h6a4 4 0 0 1 4 4v6a4 4 0 0 1-4 4H7a4 4 0 0 1-4-4V7a4 4 0 0 1 4-4', ''];

/** A small icon of an object. The style sheet gives it its colour. */
export function glyph({ colour = '', shape = '' }: NonNullable<Concept['subject']>): SVGElement {
  const paths = (SHAPES.get(shape) ?? ANY_SHAPE).map((d) => svg('path', { d }));
  return svg('svg', { class: 'glyph', viewBox: '0 0 20 20', 'aria-hidden': 'true', 'data-colour': colour }, ...paths);
}

const ICONS = {
  remove: 'M5.5 5.5l9 9m0-9l-9 9',
  group: 'M7.5 4H5v12h2.5m5-12H15v12h-2.5M10 13V7m-2 2l2-2 2 2',
  ungroup: 'M6 4H3.5v12H6m8-12h2.5v12H14M7.5 10h5',
};

export const icon = (name: keyof typeof ICONS): SVGElement =>
  svg('svg', { class: 'icon', viewBox: '0 0 20 20', 'aria-hidden': 'true' }, svg('path', { d: ICONS[name] }));
