/** From no push to the hardest. The legend in styles/inspector.css has the same colours. */
const RAMP = [
  [18, 16, 38],
  [84, 34, 116],
  [186, 58, 96],
  [244, 140, 52],
  [253, 244, 184],
];

/** The square root keeps the late, gentle pushes visible on the scale of the early ones. */
export function heatMap(values: Float32Array, width: number, most: number): ImageData {
  const image = new ImageData(width, values.length / width);
  values.forEach((value, pixel) => {
    const position = (most > 0 ? Math.sqrt(value / most) : 0) * (RAMP.length - 1);
    const [below = [], above = below] = RAMP.slice(Math.floor(position));
    const colour = below.map((level, channel) => level + (position % 1) * ((above[channel] ?? level) - level));
    image.data.set([...colour, 255], 4 * pixel);
  });
  return image;
}
