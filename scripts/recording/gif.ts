import gifenc from 'gifenc';
import { PNG } from 'pngjs';

export interface Shot {
  png: Buffer;
  milliseconds: number;
}

const UNCHANGED = 255;
const LEAVE_IN_PLACE = 1;

/** On a frame that stays this long, colours that earlier frames only came near to are written again. */
const REST_MS = 500;
const NEAR_ENOUGH = 2;

const differ = (first: Buffer, second: Buffer, at: number, levels: number): boolean =>
  [0, 1, 2].some((channel) => Math.abs(first.readUInt8(at + channel) - second.readUInt8(at + channel)) > levels);

/** Each frame holds only the pixels that changed, in colours of its own. Any change counts, or it would leave a ghost. */
export function encodeGif(shots: Shot[]): Uint8Array {
  const gif = gifenc.GIFEncoder();
  let [before, shown]: (Buffer | undefined)[] = [];
  for (const { png, milliseconds } of shots) {
    const { data, width, height } = PNG.sync.read(png);
    shown ??= Buffer.alloc(data.length);
    const changed: number[] = [];
    for (let at = 0; at < data.length; at += 4) {
      const isOff = milliseconds >= REST_MS && differ(data, shown, at, NEAR_ENOUGH);
      if (!before || isOff || differ(data, before, at, 0)) changed.push(at);
    }
    const colours = Uint32Array.from(changed.length > 0 ? changed : [0], (at) => data.readUInt32LE(at));
    const palette = gifenc.quantize(new Uint8Array(colours.buffer), UNCHANGED);

    const indices = new Uint8Array(width * height).fill(UNCHANGED);
    const nearest = new Map<number, number>();
    for (const at of changed) {
      const colour = data.readUInt32LE(at);
      const index = nearest.get(colour) ?? gifenc.nearestColorIndex(palette, [...data.subarray(at, at + 3)]);
      nearest.set(colour, index);
      indices[at / 4] = index;
      shown.set(palette[index] ?? [], at);
    }
    gif.writeFrame(indices, width, height, {
      palette: Array.from({ length: UNCHANGED + 1 }, (_, index) => palette[index] ?? [0, 0, 0]),
      delay: milliseconds,
      transparent: before !== undefined,
      transparentIndex: UNCHANGED,
      dispose: LEAVE_IN_PLACE,
    });
    before = data;
  }
  gif.finish();
  return gif.bytes();
}
