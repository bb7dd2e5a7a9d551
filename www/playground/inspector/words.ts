// Where each word of a sentence looks.
import type { WordMap } from '../../api/types.ts';
import { blankCanvas } from '../../saving/canvas.ts';

/** The brightness of the picture beneath. It has no colour, so that a bright ground is not taken for attention. */
const DIMNESS = 0.45;
const GLOW = [255, 170, 0];
const BRIGHTEST_GLOW = 0.95;

/** The picture, dim and grey, with a glow where the word's attention lies. */
export function spotlight(picture: ImageBitmap, { width, height, values }: WordMap): OffscreenCanvas {
  const glow = new ImageData(width, height);
  values.forEach((value, cell) => glow.data.set([...GLOW, 255 * BRIGHTEST_GLOW * value], 4 * cell));
  const coarse = blankCanvas(width, height);
  coarse.putImageData(glow, 0, 0);
  const pen = blankCanvas(picture.width, picture.height);
  pen.fillRect(0, 0, picture.width, picture.height);
  pen.globalAlpha = DIMNESS;
  pen.globalCompositeOperation = 'luminosity';
  pen.drawImage(picture, 0, 0);
  pen.globalAlpha = 1;
  pen.globalCompositeOperation = 'screen';
  pen.drawImage(coarse.canvas, 0, 0, picture.width, picture.height);
  return pen.canvas;
}
