import type * as Ort from 'onnxruntime-common';

import type { Card } from '../peer/card.ts';
import { PeerInputs, transposed } from '../peer/inputs.ts';
import { BUILDS, graphPath, type PeerSetup } from '../peer/setups.ts';
import { cpuRunner, gpuRunner, type Runner } from './peer-runners.ts';
import type { Sampler } from './sampler.ts';

function sessionOptions({ backend, layout, capture }: PeerSetup): Ort.InferenceSession.SessionOptions {
  if (backend === 'cpu') return { graphOptimizationLevel: 'all', executionProviders: ['wasm'] };
  return {
    graphOptimizationLevel: 'all',
    executionProviders: [{ name: 'webgpu', preferredLayout: layout, validationMode: 'wgpuOnly' }],
    preferredOutputLocation: 'gpu-buffer',
    enableGraphCapture: capture,
  };
}

/** Box and Muller's transform. */
function noise(card: Card): Float32Array {
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
  return Float32Array.from({ length: 3 * card.size ** 2 }, () => card.sampling.sigmas[0] * normal());
}

/** onnxruntime-web, on one thread. */
export class Peer implements Sampler {
  #runner!: Runner;
  #inputs!: PeerInputs;
  #step = 0;
  #steps = 0;
  private readonly setup: PeerSetup;
  private readonly card: Card;

  constructor(setup: PeerSetup, card: Card) {
    this.setup = setup;
    this.card = card;
  }

  async start(concepts: number, steps: number, samples = noise(this.card)): Promise<void> {
    const { backend, build, layout } = this.setup;
    const [ort, graph] = await Promise.all([
      import(/* @vite-ignore */ `/peer/${BUILDS[build].script}`) as Promise<typeof Ort>,
      fetch(graphPath(this.card, concepts, this.setup)).then((response) => response.arrayBuffer()),
    ]);
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(graph, sessionOptions(this.setup));
    this.#inputs = new PeerInputs(this.card, concepts, layout);
    this.#runner = await (backend === 'cpu' ? cpuRunner : gpuRunner)(ort, session, this.#inputs.all(samples));
    [this.#step, this.#steps] = [0, steps];
  }

  async advance(steps: number): Promise<void> {
    for (let left = steps; left > 0; left--) await this.#runner.step(this.#inputs.ofStep(this.#step++, this.#steps));
    await this.#runner.settle();
  }

  async samples(): Promise<Float32Array> {
    const values = await this.#runner.read();
    return this.setup.layout === 'NHWC' ? values : transposed(values, values.length / 3);
  }
}
