// Reads a model file, sharing no code with the engine.

export interface Card {
  architecture: {
    size: number;
    patch: number;
    widths: [fine: number, coarse: number];
    blocks: [encoder: number, middle: number, decoder: number];
    attention: number;
    shared: number;
  };
  vocabulary: { colours: string[]; shapes: string[] };
  pixels: { ground: number; spread: number };
  sampling: { steps: number; guidance: number; sigmas: [first: number, last: number]; placed_sigma?: number };
}

/** The workload's objects all have positions. */
export const firstSigma = ({ sampling }: Card): number => sampling.placed_sigma ?? sampling.sigmas[0];

/** Weights stay f16, so that the peer's download is no larger than it need be. It widens them once, as it loads. */
export interface Weights {
  dims: number[];
  bits: Uint16Array<ArrayBuffer>;
}

export interface ModelFile {
  card: Card;
  matrix: (name: string) => Weights & { rows: number; columns: number };
}

type Header = { __metadata__: { 'conjoin.model': string } } & Partial<
  Record<string, { shape: [number, number]; data_offsets: [number, number] }>
>;

export function readModelFile(bytes: Buffer): ModelFile {
  const dataStart = 8 + Number(bytes.readBigUInt64LE());
  const header = JSON.parse(bytes.toString('utf8', 8, dataStart)) as Header;
  return {
    card: JSON.parse(header.__metadata__['conjoin.model']) as Card,
    matrix(name) {
      const entry = header[name];
      if (entry === undefined) throw new Error(`the model file has no "${name}"`);
      const data = new Uint8Array(bytes.subarray(dataStart).subarray(...entry.data_offsets));
      return { dims: entry.shape, bits: new Uint16Array(data.buffer), rows: entry.shape[0], columns: entry.shape[1] };
    },
  };
}

/** A strided copy: each axis of the result is a length, and how far one move along it goes in the source. */
export function gather(source: Weights, axes: [length: number, stride: number][], offset = 0): Weights {
  const places = axes.reduce(
    (starts, [length, stride]) => starts.flatMap((start) => Array.from({ length }, (_, at) => start + at * stride)),
    [offset],
  );
  return { dims: axes.map(([length]) => length), bits: Uint16Array.from(places, (at) => source.bits[at] ?? 0) };
}
