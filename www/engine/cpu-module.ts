/** A wasm module whose one function is `f32x4.relaxed_madd` of its argument. */
const FUSED = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0, 253, 133,
  2, 11,
];

/** `cpu` multiplies and adds in one instruction of relaxed SIMD, which Safari would refuse to compile. */
export const cpuModule = (): 'cpu' | 'cpu-plain' =>
  'WebAssembly' in globalThis && WebAssembly.validate(new Uint8Array(FUSED)) ? 'cpu' : 'cpu-plain';
