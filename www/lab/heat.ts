import { type KeyEntry, SQUARE } from './key.ts';

/** Red, green, blue and opacity. These are mid-tones, which show on a light page and on a dark one. */
const [LOW, NEUTRAL, HIGH] = [
  [0, 158, 148, 235],
  [140, 142, 150, 70],
  [214, 64, 140, 235],
];

/** `value` runs from −1 to 1. */
function colourOf(value: number): number[] {
  const far = value < 0 ? LOW : HIGH;
  const strength = Math.min(1, Math.abs(value));
  // The hue comes in sooner than the opacity, so that a weak value is pale and not muddy.
  const amount = (channel: number): number => (channel < 3 ? Math.min(1, 2.5 * strength) : strength);
  return NEUTRAL.map((near, channel) => near + ((far[channel] ?? 0) - near) * amount(channel));
}

/** Paints a square map on a scale from `−limit` to `limit`. `presence`, from 0 to 1, fades cells that do not matter. */
export function paintHeat(canvas: HTMLCanvasElement, map: Float32Array, limit: number, presence: Float32Array): void {
  const image = new ImageData(Math.sqrt(map.length), Math.sqrt(map.length));
  map.forEach((value, cell) => {
    const [red = 0, green = 0, blue = 0, opacity = 0] = colourOf(value / limit);
    image.data.set([red, green, blue, opacity * (presence[cell] ?? 0)], 4 * cell);
  });
  canvas.width = canvas.height = image.width;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

/** The key to one colour of a map. `value` runs from −1 to 1. */
export function heatEntry(words: string, value: number): KeyEntry {
  const [red = 0, green = 0, blue = 0, opacity = 0] = colourOf(value).map(Math.round);
  return { words, swatch: { d: SQUARE, fill: `rgb(${red}, ${green}, ${blue})`, 'fill-opacity': opacity / 255 } };
}
