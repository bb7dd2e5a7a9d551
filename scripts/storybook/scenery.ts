// The scenery's sprites, as SVG on a cell of 96×48, in the order of `Prop` in src/worlds/storybook/art.rs.

type Point = [x: number, y: number];

const n = String;
const path = (outline: string, fill: string): string => `<path d="${outline}" fill="${fill}"/>`;
const disc = ([x, y]: Point, radius: number, fill: string): string =>
  `<circle cx="${n(x)}" cy="${n(y)}" r="${n(radius)}" fill="${fill}"/>`;
export const at = ([x, y]: Point, scale: number, shape: string): string =>
  `<g transform="translate(${n(x)} ${n(y)}) scale(${n(scale)})">${shape}</g>`;
const fade = (id: string, top: string, bottom: string, from: number, to: number): string =>
  `<linearGradient id="${id}" gradientUnits="userSpaceOnUse" x1="0" x2="0" y1="${n(from)}" y2="${n(to)}">` +
  `<stop stop-color="${top}"/><stop offset="1" stop-color="${bottom}"/></linearGradient>`;

function glow(colour: string, strength: number): string {
  const stops = [0, 0.3, 0.5, 0.7, 0.85, 1].map(
    (offset) =>
      `<stop offset="${n(offset)}" stop-color="${colour}" stop-opacity="${n(strength * (1 - offset) ** 1.6)}"/>`,
  );
  return `<radialGradient id="glow">${stops.join('')}</radialGradient>${disc([24, 24], 24, 'url(#glow)')}`;
}

const sun = glow('#fff6c8', 1.3) + fade('sun', '#fffbe0', '#ffe98f', 16, 32) + disc([24, 24], 8, 'url(#sun)');
const lowSun = glow('#ffe9b0', 1.6) + fade('sun', '#fffbe6', '#ffe29a', 14, 34) + disc([24, 24], 10.5, 'url(#sun)');
const moon = glow('#b9ccff', 0.55) + path('M25 15.5a8.5 8.5 0 1 0 7.2 11.6a7.4 7.4 0 0 1-7.2-11.6', '#fff6cf');

const sparkle = path('M0-3Q.5-.5 3 0Q.5.5 0 3Q-.5.5-3 0Q-.5-.5 0-3', '#fff7d6');
const stars = (bright: Point, faint: Point[]): string =>
  at(bright, 1, sparkle) + faint.map((point) => disc(point, 0.9, '#dfe8ff')).join('');

const cloud = (outline: string): string => fade('cloud', '#fff', '#e6eefc', 6, 17) + path(outline, 'url(#cloud)');

const peak = (body: string, shade: string, cap: string, capShade: string): string =>
  fade('lit', '#8f9fd0', '#a5bcd6', 10, 48) +
  fade('shade', '#6d7bb4', '#93abcb', 10, 48) +
  path(body, 'url(#lit)') +
  path(shade, 'url(#shade)') +
  path(cap, '#fbfdff') +
  path(capShade, '#d3ddf5');

const fir = (lit: string, shade: string): string =>
  path('M0 0L5 9H3L8 18H5L11 29V40H-11V29L-5 18H-8L-3 9H-5Z', lit) + path('M0 0L5 9H3L8 18H5L11 29V40H0Z', shade);
const firs = (tips: Point[], scale: number, lit: string, shade: string): string =>
  tips.map((tip) => at(tip, scale, fir(lit, shade))).join('');

const blades = path('M0 0Q-1-3-3.5-4.5Q-1-4 .3-1.5Q0-4.5 1-6.5Q2-4 1.7-1.5Q3-4 5.2-4.2Q3-2.5 2.5 0Z', '#2f7d4a');
const pebbles = (fill: string): string => path('M2 7a4 3.4 0 0 1 8 0ZM11 7a2.2 2 0 0 1 4.4 0Z', fill);
const faint = (opacity: number, shape: string): string => `<g opacity="${n(opacity)}">${shape}</g>`;

// prettier-ignore
export const SCENERY = [
  sun,
  lowSun,
  moon,
  stars([12, 12], [[28.5, 4.5], [35.5, 19.5], [3.5, 27.5], [21.5, 28.5]]),
  stars([28, 20], [[4.5, 4.5], [19.5, 10.5], [10.5, 21.5], [37.5, 3.5]]),
  cloud('M6 16a4 4 0 0 1 1.5-7.8a7.5 7.5 0 0 1 14-2a5.5 5.5 0 0 1 8.5 3.3a3.3 3.3 0 0 1 1 6.5Z'),
  cloud('M4 15a2.6 2.6 0 0 1 1-5.2a4.5 4.5 0 0 1 7-2.3a5 5 0 0 1 9 2.5a2.5 2.5 0 0 1 0 5Z'),
  peak('M0 48L38 5Q40 3 42 5L84 48Z', 'M40 4L42 5L84 48H50L43 30L45 20Z', 'M27.4 17L38 5Q40 3 42 5L54.7 18L48 16L44 21L39 15L34 20L32 16Z', 'M40 4L42 5L54.7 18L48 16L44.5 20Z'),
  peak('M0 48L30 17Q32 15 34 17L70 48Z', 'M32 16L34 17L70 48H40L34 34L36 27Z', 'M22.3 25L30 17Q32 15 34 17L44.5 26L39 25L35 28L31 24L27 27Z', 'M32 16L34 17L44.5 26L39 25L35.7 27.5Z'),
  fade('rock', '#d98b62', '#eab583', 20, 46) + path('M0 48L11 37L14 24Q14 22 17 22H33Q36 22 36 24L39 36L45 39L47 30H53L55 40L64 48Z', 'url(#rock)') + faint(0.22, path('M29 22H33Q36 22 36 24L39 36L45 39L48 48H34Z', '#a4533f')),
  firs([[12, 12], [38, 9], [25, 3]], 1.15, '#3f9168', '#31795c'),
  firs([[26, 14], [13, 6], [38, 16]], 1.1, '#4c9f6c', '#39855f'),
  firs([[8, 29], [18, 24]], 0.6, '#a9c9dc', '#8fb2cf'),
  faint(0.5, at([4, 7.5], 1, blades) + at([12, 7.5], 0.65, blades)),
  faint(0.5, pebbles('#b9784a')),
  faint(0.6, path('M2 4q4-2.5 8 0q4-2.5 8 0q-4-.6-8 1.3q-4-1.9-8-1.3', '#fff')),
];
