/** An engine with the model loaded, which samples one picture at a time. */
export interface Sampler {
  /** The peer starts from `samples`. Conjoin draws its own, the same for every module. */
  start(concepts: number, steps: number, samples?: Float32Array): Promise<void> | void;
  /** Resolves when the device has finished them. */
  advance(steps: number): Promise<void>;
  /** Pixel by pixel. */
  samples(): Promise<Float32Array>;
}
