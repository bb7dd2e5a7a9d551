// Reads a model file, sharing no code with the engine.
import { inflateSync } from 'node:zlib';

import type { Architecture, Card, ImportedCard, OwnCard } from './card.ts';

/** Weights stay as small as they were stored: f16, or levels and their scales. The peer widens them as it loads. */
export interface Weights {
  dims: number[];
  stored: Uint16Array<ArrayBuffer> | Int8Array<ArrayBuffer>;
  scales?: Weights;
}

export interface Matrix extends Weights {
  rows: number;
  columns: number;
}

export interface ModelFile {
  card: Card;
  matrix: (name: string) => Matrix;
}

type Header = { __metadata__: Partial<Record<string, string>> } & Partial<
  Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>
>;

/** What a scenes model of format version 1, which has a `size`, leaves unsaid. */
const VERSION_1: Pick<Architecture, 'alphabet' | 'reader' | 'expansion'> = {
  alphabet: { summary: 66, token: 0, tokens: 0 },
  reader: [0, 0],
  expansion: 0,
};

function readCard({ 'conjoin.model': own, 'conjoin.diffusers': imported }: Header['__metadata__'], url: string): Card {
  const header = JSON.parse(own ?? imported ?? '{}') as OwnCard & ImportedCard & { unet: { sample_size: number } };
  if (imported) return { ...header, url, size: header.unet.sample_size, pixels: { ground: 0.5, spread: 0.5 } };
  const { size, ...rest } = header.architecture as Architecture & { size?: number };
  const architecture = size === undefined ? rest : { ...rest, ...VERSION_1, width: size, height: size };
  if (architecture.width !== architecture.height) throw new Error(`the peer draws squares, and ${url} does not`);
  return { ...header, architecture, url, size: architecture.width };
}

export function readModelFile(bytes: Buffer, url: string): ModelFile {
  const dataStart = 8 + Number(bytes.readBigUInt64LE());
  const header = JSON.parse(bytes.toString('utf8', 8, dataStart)) as Header;
  function matrix(name: string): Matrix {
    const entry = header[name];
    if (entry === undefined) throw new Error(`the model file has no "${name}"`);
    const data = bytes.subarray(dataStart).subarray(...entry.data_offsets);
    const scales = entry.dtype === 'U8' ? matrix(`${name}:scales`) : undefined;
    const stored = scales ? new Int8Array(inflateSync(data)) : new Uint16Array(new Uint8Array(data).buffer);
    const columns = scales?.columns ?? entry.shape[1] ?? NaN;
    return { dims: [stored.length / columns, columns], stored, scales, rows: stored.length / columns, columns };
  }
  return { card: readCard(header.__metadata__, url), matrix };
}

export type Axis = [length: number, stride: number];

/** A strided copy: each axis of the result is a length, and how far one move along it goes in the source. */
export function gather({ stored: source, scales }: Weights, axes: Axis[], offset = 0): Weights {
  let places = Uint32Array.of(offset);
  for (const [length, stride] of axes) {
    const starts = places;
    places = new Uint32Array(starts.length * length);
    for (let at = 0; at < places.length; at++)
      places[at] = (starts[Math.floor(at / length)] ?? 0) + (at % length) * stride;
  }
  const stored = source instanceof Int8Array ? new Int8Array(places.length) : new Uint16Array(places.length);
  places.forEach((place, at) => (stored[at] = source[place] ?? 0));
  // A scale belongs to a column, so it is the same all along an axis that moves by whole rows.
  const ofScales = (columns: number): Axis[] => axes.map((axis) => (axis[1] % columns === 0 ? [1, 0] : axis));
  return {
    dims: axes.map(([length]) => length),
    stored,
    scales: scales && gather(scales, ofScales(scales.stored.length), offset),
  };
}
