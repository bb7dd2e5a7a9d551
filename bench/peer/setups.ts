// The ways to run the peer. `--only peer-setups` times them all; the first of each backend is the one to beat.
import type { Backend } from '../../www/api/types.ts';
import type { Layout } from './inputs.ts';

/** Each build's files in onnxruntime-web/dist: a script, and the stem of its wasm module and that module's loader. */
export const BUILDS = {
  wasm: { script: 'ort.wasm.min.mjs', module: 'ort-wasm-simd-threaded' },
  native: { script: 'ort.webgpu.min.mjs', module: 'ort-wasm-simd-threaded.asyncify' },
  jspi: { script: 'ort.jspi.min.mjs', module: 'ort-wasm-simd-threaded.jspi' },
  jsep: { script: 'ort.min.mjs', module: 'ort-wasm-simd-threaded.jsep' },
};

export interface PeerSetup {
  backend: Backend;
  build: keyof typeof BUILDS;
  layout: Layout;
  /** Whether the first run's GPU commands are recorded, and replayed after. */
  capture: boolean;
}

export const PEER_SETUPS: PeerSetup[] = [
  { backend: 'cpu', build: 'wasm', layout: 'NCHW', capture: false },
  { backend: 'cpu', build: 'wasm', layout: 'NHWC', capture: false },
  { backend: 'webgpu', build: 'jspi', layout: 'NHWC', capture: true },
  { backend: 'webgpu', build: 'jspi', layout: 'NHWC', capture: false },
  { backend: 'webgpu', build: 'jspi', layout: 'NCHW', capture: true },
  { backend: 'webgpu', build: 'native', layout: 'NHWC', capture: true },
  { backend: 'webgpu', build: 'jsep', layout: 'NHWC', capture: true },
  { backend: 'webgpu', build: 'jsep', layout: 'NCHW', capture: true },
];

export const nameOf = ({ build, layout, capture }: PeerSetup): string =>
  `${build}-${layout.toLowerCase()}${capture ? '-capture' : ''}`;
