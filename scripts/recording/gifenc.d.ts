/** The package has no types. Node loads its CommonJS build, so everything is on the default export. */
declare module 'gifenc' {
  type Palette = number[][];

  interface FrameOptions {
    palette?: Palette;
    delay: number;
    transparent: boolean;
    transparentIndex: number;
    dispose: number;
  }

  const gifenc: {
    quantize(rgba: Uint8Array, colours: number): Palette;
    nearestColorIndex(palette: Palette, colour: number[]): number;
    GIFEncoder(): {
      writeFrame(indices: Uint8Array, width: number, height: number, options: FrameOptions): void;
      finish(): void;
      bytes(): Uint8Array;
    };
  };
  export default gifenc;
}
