// Repaints a sprite's body in another colour. It keeps the shading, and all that is not body: eyes, windows and wheels.

/** Lightness and two axes of hue, in Oklab (Ottosson 2020). */
type Lab = [number, number, number];
export type Rgb = [number, number, number];
type Matrix = [Lab, Lab, Lab];

const TO_CONES: Matrix = [
  [0.4122214708, 0.5363325363, 0.0514459929],
  [0.2119034982, 0.6806995451, 0.1073969566],
  [0.0883024619, 0.2817188376, 0.6299787005],
];
const TO_LAB: Matrix = [
  [0.2104542553, 0.793617785, -0.0040720468],
  [1.9779984951, -2.428592205, 0.4505937099],
  [0.0259040371, 0.7827717662, -0.808675766],
];

const times = (matrix: Matrix, [x, y, z]: Lab): Lab => matrix.map(([a, b, c]) => a * x + b * y + c * z) as Lab;
const clamp = (value: number): number => Math.min(1, Math.max(0, value));
const toLinear = (value: number): number => (value < 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

function lab(rgb: Iterable<number>): Lab {
  const linear = [...rgb].map((level) => toLinear(level / 255)) as Lab;
  return times(TO_LAB, times(TO_CONES, linear).map(Math.cbrt) as Lab);
}

/** Shading changes lightness far more than hue, so lightness counts for less. */
const distance = (one: Lab, other: Lab): number =>
  Math.hypot(0.33 * (one[0] - other[0]), one[1] - other[1], one[2] - other[2]);

/** How much a colour belongs to a body of that colour. */
const likeness = (colour: Lab, body: Lab): number => clamp((0.125 - distance(colour, body)) / 0.05);

/** A paint, as its shadow, its body colour and its highlight. */
export type Paint = [Rgb, Rgb, Rgb];

/** `parts` are the body's colours. With none, the body is the sprite's commonest colour. */
export function recolour(rgba: Uint8Array, paint: Paint, parts?: Rgb[]): Uint8Array {
  const colours = Array.from({ length: rgba.length / 4 }, (_, pixel) => lab(rgba.subarray(4 * pixel, 4 * pixel + 3)));
  const solid = colours.filter((_, pixel) => rgba[4 * pixel + 3] === 255);
  const support = (body: Lab): number => solid.filter((colour) => distance(colour, body) < 0.05).length;
  const commonest = (): Lab =>
    solid
      .filter((_, index) => index % 8 === 0)
      .reduce((best, colour) => (support(colour) > support(best) ? colour : best));
  const bodies = parts?.map(lab) ?? [commonest()];
  const share = (colour: Lab): number => Math.max(...bodies.map((body) => likeness(colour, body)));
  const middle =
    solid.reduce((sum, colour) => sum + share(colour) * colour[0], 0) /
    solid.reduce((sum, colour) => sum + share(colour), 0);

  const [shadow, body, highlight] = paint;
  const painted = Uint8Array.from(rgba);
  colours.forEach((colour, pixel) => {
    const shade = (colour[0] - middle) / 0.24;
    const end = shade < 0 ? shadow : highlight;
    body.forEach((level, channel) => {
      const [index, fresh] = [4 * pixel + channel, level + clamp(Math.abs(shade)) * ((end[channel] ?? 0) - level)];
      painted[index] = Math.round(share(colour) * fresh + (1 - share(colour)) * (rgba[index] ?? 0));
    });
  });
  return painted;
}
