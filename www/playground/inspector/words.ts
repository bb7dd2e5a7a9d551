// Where each word of a sentence looks.
import type { WordMap } from '../../api/types.ts';
import { blankCanvas } from '../../saving/canvas.ts';

/** How much of the picture still shows where a word does not look at all. */
const DIMMEST = 0.15;

/** The picture, dark but for where the word's attention lies. */
export function spotlight(picture: ImageBitmap, { width, height, values }: WordMap): OffscreenCanvas {
  const shade = new ImageData(width, height);
  const most = Math.max(...values) || 1;
  values.forEach((value, cell) => (shade.data[4 * cell + 3] = 255 * (1 - DIMMEST) * (1 - value / most)));
  const coarse = blankCanvas(width, height);
  coarse.putImageData(shade, 0, 0);
  const pen = blankCanvas(picture.width, picture.height);
  pen.drawImage(picture, 0, 0);
  pen.drawImage(coarse.canvas, 0, 0, picture.width, picture.height);
  return pen.canvas;
}
