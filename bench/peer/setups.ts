// The ways to run the peer. `--only peer-setups` times them all; the first of each backend is the one to beat.
import type { Backend } from '../../www/api/types.ts';
import type { Card } from './card.ts';
import type { Layout } from './inputs.ts';

/** Each build's files in onnxruntime-web/dist: a script, and the stem of its wasm module and that module's loader. */
export const BUILDS = {
  wasm: { script: 'ort.wasm.min.mjs', module: 'ort-wasm-simd-threaded' },
  native: { script: 'ort.webgpu.min.mjs', module: 'ort-wasm-simd-threaded.asyncify' },
  jspi: { script: 'ort.jspi.min.mjs', module: 'ort-wasm-simd-threaded.jspi' },
  jsep: { script: 'ort.min.mjs', module: 'ort-wasm-simd-threaded.jsep' },
};

/** The ways to write the peer's graph. */
export interface GraphForm {
  layout: Layout;
  /** Attention as onnxruntime's own operator. On SwiftShader, its WebGPU kernel is wrong by a tenth and more. */
  fused: boolean;
}

export interface PeerSetup extends GraphForm {
  backend: Backend;
  build: keyof typeof BUILDS;
  /** Whether the first run's GPU commands are recorded, and replayed after. */
  capture: boolean;
}

export const PEER_SETUPS: PeerSetup[] = [
  { backend: 'cpu', build: 'wasm', layout: 'NCHW', fused: true, capture: false },
  { backend: 'cpu', build: 'wasm', layout: 'NHWC', fused: true, capture: false },
  { backend: 'webgpu', build: 'jspi', layout: 'NHWC', fused: false, capture: true },
  { backend: 'webgpu', build: 'jspi', layout: 'NHWC', fused: true, capture: true },
  { backend: 'webgpu', build: 'jspi', layout: 'NHWC', fused: false, capture: false },
  { backend: 'webgpu', build: 'jspi', layout: 'NCHW', fused: false, capture: true },
  { backend: 'webgpu', build: 'native', layout: 'NHWC', fused: false, capture: true },
  { backend: 'webgpu', build: 'jsep', layout: 'NHWC', fused: false, capture: true },
  { backend: 'webgpu', build: 'jsep', layout: 'NCHW', fused: false, capture: true },
];

export const nameOf = ({ build, layout, fused, capture }: PeerSetup): string =>
  `${build}-${layout.toLowerCase()}${fused ? '-fused' : ''}${capture ? '-capture' : ''}`;

export const graphPath = ({ url }: Card, concepts: number, { layout, fused }: GraphForm): string =>
  `/graphs${url}/${layout}-${fused ? 'fused' : 'plain'}-${concepts}.onnx`;
