/** The package has no types. */
declare module 'gifenc' {
  type Palette = number[][];
  type Rgba = Uint8Array | Uint8ClampedArray;

  interface FrameOptions {
    palette?: Palette;
    delay: number;
    transparent?: boolean;
    transparentIndex?: number;
    dispose?: number;
  }

  export function quantize(rgba: Rgba, colours: number): Palette;
  export function applyPalette(rgba: Rgba, palette: Palette): Uint8Array;
  export function nearestColorIndex(palette: Palette, colour: number[]): number;
  export function GIFEncoder(): {
    writeFrame(indices: Uint8Array, width: number, height: number, options: FrameOptions): void;
    finish(): void;
    bytes(): Uint8Array<ArrayBuffer>;
  };

  /** Node loads the CommonJS build, where everything is on the default export. */
  const gifenc: {
    quantize: typeof quantize;
    nearestColorIndex: typeof nearestColorIndex;
    GIFEncoder: typeof GIFEncoder;
  };
  export default gifenc;
}
