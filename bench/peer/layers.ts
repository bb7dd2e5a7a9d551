// The network's layers as ONNX nodes, each in the form that onnxruntime runs fastest.
import type { Graph } from './graph.ts';
import { FIELDS } from './inputs.ts';
import { gather, type ModelFile } from './model-file.ts';
import type { GraphForm } from './setups.ts';

const HEAD_WIDTH = 16;
const SHARPNESS = 8;
const LENGTH_FLOOR = 1e-4;
const TO_CHANNELS_FIRST = [0, 3, 1, 2];
const TO_CHANNELS_LAST = [0, 2, 3, 1];
const HEADS_FIRST = [0, 2, 1, 3];
const TOKENS_LAST = [0, 2, 3, 1];

/** Square feature maps. With one row, they broadcast over the concepts. */
export interface Maps {
  value: string;
  rows: number;
  side: number;
  channels: number;
}

export interface Vectors {
  value: string;
  rows: number;
}

/** Where a block's scale and shifts come from: the columns of the layer `table`, from `column` on. */
export interface Modulation {
  source: Vectors;
  table: string;
  column: number;
  fields: string;
}

export class Layers {
  /** Of the products so far, with every convolution counted as a direct one. */
  flops = 0;
  readonly #isChannelsLast: boolean;

  constructor(
    private readonly graph: Graph,
    private readonly file: ModelFile,
    private readonly form: GraphForm,
  ) {
    this.#isChannelsLast = form.layout === 'NHWC';
  }

  dims({ rows, side, channels }: Omit<Maps, 'value'>): number[] {
    return this.#isChannelsLast ? [rows, side, side, channels] : [rows, channels, side, side];
  }

  add(first: Maps, second: Maps): Maps {
    const value = this.graph.node('Add', [first.value, second.value]);
    return { ...first, value, rows: Math.max(first.rows, second.rows) };
  }

  silu<Input extends Vectors>(input: Input): Input {
    return { ...input, value: this.graph.contribNode('QuickGelu', [input.value], { alpha: { float: 1 } }) };
  }

  /** Some of a layer's columns, or all. */
  linear({ value, rows }: Vectors, layer: string, from = 0, count?: number): Vectors {
    const weight = this.file.matrix(`${layer}.weight`);
    const across: [number, number] = [count ?? weight.columns, 1];
    const slices = [
      gather(weight, [[weight.rows, weight.columns], across], from),
      gather(this.file.matrix(`${layer}.bias`), [across], from),
    ];
    this.flops += 2 * rows * weight.rows * across[0];
    return { rows, value: this.graph.node('Gemm', [value, ...slices.map((slice) => this.graph.weights(slice))]) };
  }

  conv(input: Maps, layer: string, window: number, { stride = 1, biased = true } = {}): Maps {
    const { graph } = this;
    const [weight, bias] = [this.file.matrix(`${layer}.weight`), this.file.matrix(`${layer}.bias`)];
    const { columns } = weight;
    const kernel = gather(weight, [
      [columns, 1],
      [input.channels, columns],
      [window, window * input.channels * columns],
      [window, input.channels * columns],
    ]);
    // A layer that writes a patch has one bias for all of the patch's pixels.
    const tiled = gather(bias, [
      [columns / bias.columns, 0],
      [bias.columns, 1],
    ]);
    const operands = [graph.weights(kernel), ...(biased ? [graph.weights(tiled, [columns])] : [])];
    const pads = Array<number>(4).fill((window - stride) / 2);
    const attributes = { kernel_shape: [window, window], strides: [stride, stride], dilations: [1, 1], pads };
    const value = this.#channelsFirst(input.value, (maps) => graph.node('Conv', [maps, ...operands], attributes));
    const side = input.side / stride;
    this.flops += 2 * input.rows * side ** 2 * weight.rows * columns;
    return { value, rows: input.rows, side, channels: columns };
  }

  /** Each cell becomes a patch. */
  up(input: Maps, layer: string, patch: number): Maps {
    const { value, rows, side, channels } = this.conv(input, layer, 1);
    const spread = this.#channelsFirst(value, (maps) => this.graph.node('DepthToSpace', [maps], { blocksize: patch }));
    return { value: spread, rows, side: side * patch, channels: channels / patch ** 2 };
  }

  /** `conv(x)·(1 + scale) + Σₖ fieldₖ·shiftₖ + bias`. What involves only weights is folded as the graph loads. */
  modulatedConv(input: Maps, layer: string, modulation: Modulation): Maps {
    const { graph } = this;
    const { source, table, column } = modulation;
    const hidden = this.conv(input, layer, 3, { biased: false });
    const output = { ...hidden, rows: source.rows };
    const scale = graph.node('Add', [this.linear(source, table, column, output.channels).value, graph.constant([1])]);
    const scaled = graph.node('Mul', [hidden.value, graph.reshape(scale, this.dims({ ...output, side: 1 }))]);
    return { ...output, value: graph.node('Add', [scaled, this.#shift(output, layer, modulation)]) };
  }

  /** Cosine attention over all cells. */
  attention(input: Maps, block: string): Maps {
    const { graph } = this;
    const { rows, side, channels } = input;
    const cells = this.#isChannelsLast ? input.value : graph.transpose(input.value, TO_CHANNELS_LAST);
    const tokens = { value: graph.reshape(cells, [-1, channels]), rows: rows * side ** 2 };
    const part = (index: number): string => this.linear(tokens, `${block}.qkv`, index * channels, channels).value;
    // RMS normalisation gives a head the length √width. These gains make the product of two the logit.
    const gains = graph.constant(Array<number>(HEAD_WIDTH).fill(Math.sqrt(SHARPNESS / HEAD_WIDTH)), [HEAD_WIDTH]);
    const normalised = (value: string): string =>
      graph.node('SimplifiedLayerNormalization', [graph.reshape(value, [-1, HEAD_WIDTH]), gains], {
        axis: -1,
        epsilon: { float: LENGTH_FLOOR / HEAD_WIDTH },
      });
    const attended = this.#attend([normalised(part(0)), normalised(part(1)), part(2)], input);
    this.flops += 4 * rows * side ** 4 * channels;
    const merged = this.linear({ ...tokens, value: graph.reshape(attended, [-1, channels]) }, `${block}.merge`);
    const value = graph.reshape(merged.value, [rows, side, side, channels]);
    return { ...input, value: this.#isChannelsLast ? value : graph.transpose(value, TO_CHANNELS_FIRST) };
  }

  #attend(parts: [queries: string, keys: string, values: string], { rows, side, channels }: Maps): string {
    const { graph } = this;
    const heads = channels / HEAD_WIDTH;
    if (this.form.fused) {
      const inputs = parts.map((part) => graph.reshape(part, [rows, side ** 2, channels]));
      return graph.contribNode('MultiHeadAttention', inputs, { num_heads: heads, scale: { float: 1 } });
    }
    const byHead = (part: string, order = HEADS_FIRST): string =>
      graph.transpose(graph.reshape(part, [rows, side ** 2, heads, HEAD_WIDTH]), order);
    const [queries, keys, values] = parts;
    const shares = graph.node('Softmax', [graph.node('MatMul', [byHead(queries), byHead(keys, TOKENS_LAST)])]);
    return graph.transpose(graph.node('MatMul', [shares, byHead(values)]), HEADS_FIRST);
  }

  #shift(output: Maps, layer: string, { source, table, column, fields }: Modulation): string {
    const { graph } = this;
    const { rows, side, channels } = output;
    const inOrder = <Item>(ofFields: Item, ofChannels: Item): Item[] =>
      this.#isChannelsLast ? [ofFields, ofChannels] : [ofChannels, ofFields];
    const axes = inOrder<[number, number]>([FIELDS, channels], [channels, 1]);
    const weight = this.file.matrix(`${table}.weight`);
    const slopes = gather(weight, [[weight.rows, weight.columns], ...axes], column + channels);
    const offsets = gather(this.file.matrix(`${table}.bias`), axes, column + channels);
    // The first field is 1 everywhere, so the convolution's bias can ride on it.
    const bias = graph.node('Mul', [
      graph.weights(this.file.matrix(`${layer}.bias`), inOrder(1, channels)),
      graph.constant([1, 0, 0, 0], inOrder(FIELDS, 1)),
    ]);
    const shifts = graph.node('Gemm', [
      source.value,
      graph.weights(slopes, [weight.rows, FIELDS * channels]),
      graph.reshape(graph.node('Add', [graph.weights(offsets), bias]), [-1]),
    ]);
    this.flops += 2 * rows * FIELDS * channels * (weight.rows + side ** 2);
    const product = graph.node('MatMul', inOrder(fields, graph.reshape(shifts, [rows, ...offsets.dims])));
    return graph.reshape(product, this.dims(output));
  }

  /** ONNX defines its image operators channels first. On WebGPU, the optimiser cancels these transposes. */
  #channelsFirst(value: string, operator: (value: string) => string): string {
    if (!this.#isChannelsLast) return operator(value);
    return this.graph.transpose(operator(this.graph.transpose(value, TO_CHANNELS_FIRST)), TO_CHANNELS_LAST);
  }
}
