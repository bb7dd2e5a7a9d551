import { applyPalette, GIFEncoder, nearestColorIndex, quantize } from 'gifenc';

const COLOURS = 256;
/** A frame that stays this long is looked at closely. */
const LONG_MS = 500;

/** Slower than `applyPalette`, which takes near colours for the same and so bands a smooth surface. */
function nearestColours(rgba: Uint8ClampedArray, palette: number[][]): Uint8Array {
  const nearest = new Map<number, number>();
  return Uint8Array.from(new Uint32Array(rgba.buffer), (colour, pixel) => {
    const index = nearest.get(colour) ?? nearestColorIndex(palette, [...rgba.subarray(4 * pixel, 4 * pixel + 3)]);
    nearest.set(colour, index);
    return index;
  });
}

/** A looping GIF, which is what slide programs play. Each frame has colours of its own. */
export class Animation {
  readonly #gif = GIFEncoder();

  add(frame: OffscreenCanvas, milliseconds: number): void {
    const { width, height } = frame;
    const rgba = frame.getContext('2d')?.getImageData(0, 0, width, height).data;
    if (!rgba) throw new Error('a frame of the animation could not be read');
    const palette = quantize(rgba, COLOURS);
    const indices = (milliseconds < LONG_MS ? applyPalette : nearestColours)(rgba, palette);
    this.#gif.writeFrame(indices, width, height, { palette, delay: milliseconds });
  }

  finish(): Blob {
    this.#gif.finish();
    return new Blob([this.#gif.bytes()], { type: 'image/gif' });
  }
}
