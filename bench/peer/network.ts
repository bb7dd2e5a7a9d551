// One step of composed sampling as an ONNX graph: a network described a second time, and then the DDIM update.
import { diffusersUnet } from './diffusers.ts';
import { Graph } from './graph.ts';
import { PeerInputs } from './inputs.ts';
import { Layers } from './layers.ts';
import type { ModelFile } from './model-file.ts';
import type { GraphForm } from './setups.ts';
import { composedUnet } from './unet.ts';

export interface StepGraph {
  bytes: Uint8Array;
  flops: number;
}

/** Every shape is fixed, so a graph serves one number of concepts. */
export function stepGraph(file: ModelFile, concepts: number, form: GraphForm): StepGraph {
  const { card } = file;
  const graph = new Graph(new PeerInputs(card, concepts, form.layout).all());
  const layers = new Layers(graph, file, form);
  const samples = graph.input('samples');
  const picture = { value: graph.node('Mul', [samples, graph.input('gain')]), rows: 1, side: card.size, channels: 3 };
  const prediction =
    'unet' in card
      ? graph.node('Sub', [samples, graph.node('Mul', [diffusersUnet(layers, card, picture), graph.input('sigma')])])
      : composedUnet(layers, card, picture, concepts);
  const range = [0, 1].map((pixel) => graph.constant([2 * (pixel - card.pixels.ground)]));
  const denoised = graph.node('Clip', [prediction, ...range]);
  const kept = graph.node('Mul', [graph.node('Sub', [samples, denoised]), graph.input('keep')]);
  return { bytes: graph.toBytes(graph.node('Add', [denoised, kept]), layers.dims(picture)), flops: layers.flops };
}
