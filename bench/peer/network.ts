// One step of composed sampling as an ONNX graph: the UNet described a second time, then Eq. 11 and the DDIM update.
import { Graph } from './graph.ts';
import { FIELDS, type InputName, PeerInputs } from './inputs.ts';
import { Layers, type Maps, type Vectors } from './layers.ts';
import type { ModelFile } from './model-file.ts';
import type { GraphForm } from './setups.ts';

export interface StepGraph {
  bytes: Uint8Array;
  flops: number;
}

/** Every shape is fixed, so a graph serves one number of concepts. */
export function stepGraph(file: ModelFile, concepts: number, form: GraphForm): StepGraph {
  const { size, patch, blocks, attention, shared } = file.card.architecture;
  if (size % (2 * patch) !== 0) throw new Error(`the peer's graph does not pad: ${2 * patch} must divide ${size}`);
  const graph = new Graph();
  const layers = new Layers(graph, file, form);
  const examples = new PeerInputs(file.card, concepts, form.layout).all();
  const declared = new Map<InputName, string>();
  const input = (name: InputName): string => {
    const value = declared.get(name) ?? graph.input(name, examples[name].dims);
    declared.set(name, value);
    return value;
  };

  const rows = 1 + concepts;
  const embedding = layers.silu(layers.linear({ value: input('features'), rows }, 'embed'));
  const columns = { shared_table: 0, table: 0 };
  const [middleStart, middleEnd] = [blocks[0], blocks[0] + blocks[1]];
  let index = 0;

  function block(x: Maps): Maps {
    const [name, isShared] = [`block${index}`, index < shared];
    const isCoarse = index >= middleStart && index < middleEnd;
    const table = isShared ? 'shared_table' : 'table';
    const source: Vectors = isShared ? { value: input('noiseFeatures'), rows: 1 } : embedding;
    const fields = input(`${isShared ? 'shared' : 'concept'}${isCoarse ? 'Coarse' : 'Fine'}`);
    const hidden = layers.modulatedConv(x, `${name}.first`, { source, table, column: columns[table], fields });
    columns[table] += (1 + FIELDS) * x.channels;
    const sum = layers.add(layers.conv(layers.silu(hidden), `${name}.second`, 3), x);
    const attends = isCoarse && index >= middleEnd - attention;
    index++;
    return attends ? layers.add(layers.attention(sum, name), sum) : sum;
  }
  const stage = (x: Maps, count: number): Maps => (count === 0 ? x : stage(block(x), count - 1));

  const picture = { value: graph.node('Mul', [input('samples'), input('gain')]), rows: 1, side: size, channels: 3 };
  const skip = stage(layers.conv(picture, 'stem', patch, { stride: patch }), blocks[0]);
  const coarse = stage(layers.conv(skip, 'down', 2, { stride: 2 }), blocks[1]);
  const decoded = stage(layers.add(layers.up(coarse, 'up', 2), skip), blocks[2]);
  const predictions = graph.reshape(layers.up(decoded, 'head', patch).value, [rows, -1]);

  const composed = graph.reshape(graph.node('MatMul', [input('shares'), predictions]), layers.dims(picture));
  const range = [0, 1].map((pixel) => graph.constant([2 * (pixel - file.card.pixels.ground)]));
  const denoised = graph.node('Clip', [composed, ...range]);
  const kept = graph.node('Mul', [graph.node('Sub', [input('samples'), denoised]), input('keep')]);
  return { bytes: graph.toBytes(graph.node('Add', [denoised, kept]), layers.dims(picture)), flops: layers.flops };
}
