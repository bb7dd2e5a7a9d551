import gifenc from 'gifenc';
import { PNG } from 'pngjs';

export interface Shot {
  png: Buffer;
  milliseconds: number;
  /** Grey levels by which a pixel must change to be written again. A frame that passes quickly can be rough. */
  tolerance: number;
}

const UNCHANGED = 255;
const LEAVE_IN_PLACE = 1;

/** Each frame holds only the pixels that changed, in colours of its own. */
export function encodeGif(shots: Shot[]): Uint8Array {
  const gif = gifenc.GIFEncoder();
  let written: Buffer | undefined;
  for (const { png, milliseconds, tolerance } of shots) {
    const { data, width, height } = PNG.sync.read(png);
    const before = written;
    const hasChanged = (at: number): boolean =>
      !before || Math.abs(data.readUInt8(at) - before.readUInt8(at)) > tolerance;
    const changed: number[] = [];
    for (let at = 0; at < data.length; at += 4) {
      if (hasChanged(at) || hasChanged(at + 1) || hasChanged(at + 2)) changed.push(at);
    }
    const colours = Uint32Array.from(changed.length > 0 ? changed : [0], (at) => data.readUInt32LE(at));
    const palette = gifenc.quantize(new Uint8Array(colours.buffer), UNCHANGED);

    const indices = new Uint8Array(width * height).fill(UNCHANGED);
    const nearest = new Map<number, number>();
    written ??= Buffer.from(data);
    for (const at of changed) {
      const colour = data.readUInt32LE(at);
      const index = nearest.get(colour) ?? gifenc.nearestColorIndex(palette, [...data.subarray(at, at + 3)]);
      nearest.set(colour, index);
      indices[at / 4] = index;
      written.writeUInt32LE(colour, at);
    }
    gif.writeFrame(indices, width, height, {
      palette: Array.from({ length: UNCHANGED + 1 }, (_, index) => palette[index] ?? [0, 0, 0]),
      delay: milliseconds,
      transparent: before !== undefined,
      transparentIndex: UNCHANGED,
      dispose: LEAVE_IN_PLACE,
    });
  }
  gif.finish();
  return gif.bytes();
}
