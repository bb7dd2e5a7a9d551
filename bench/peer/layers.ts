// The networks' layers as ONNX nodes, each in the form that onnxruntime runs fastest.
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

/** `rows` vectors, which attend to each other in groups of `cells`. */
export interface Tokens extends Vectors {
  cells: number;
  channels: number;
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
  readonly graph: Graph;
  readonly file: ModelFile;
  private readonly form: GraphForm;

  constructor(graph: Graph, file: ModelFile, form: GraphForm) {
    this.graph = graph;
    this.file = file;
    this.form = form;
    this.#isChannelsLast = form.layout === 'NHWC';
  }

  dims({ rows, side, channels }: Omit<Maps, 'value'>): number[] {
    return this.#isChannelsLast ? [rows, side, side, channels] : [rows, channels, side, side];
  }

  add<First extends Vectors>(first: First, second: Vectors): First {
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
    // Where the padding is odd, it goes below and on the right.
    const pads = [Math.floor, Math.floor, Math.ceil, Math.ceil].map((round) => round((window - stride) / 2));
    const attributes = { kernel_shape: [window, window], strides: [stride, stride], dilations: [1, 1], pads };
    const value = this.#channelsFirst(input.value, (maps) => graph.node('Conv', [maps, ...operands], attributes));
    const side = input.side / stride;
    this.flops += 2 * input.rows * side ** 2 * weight.rows * columns;
    return { value, rows: input.rows, side, channels: columns };
  }

  up(input: Maps, layer: string, patch: number): Maps {
    return this.spread(this.conv(input, layer, 1), patch);
  }

  /** Each cell becomes a patch. */
  spread({ value, rows, side, channels }: Maps, patch: number): Maps {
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

  concatenate(first: Maps, second: Maps): Maps {
    const value = this.graph.node('Concat', [first.value, second.value], { axis: this.#isChannelsLast ? 3 : 1 });
    return { ...first, value, channels: first.channels + second.channels };
  }

  /** Each pixel becomes four. */
  doubled(input: Maps): Maps {
    const factors = this.graph.constant([1, 1, 2, 2], [4]);
    const value = this.#channelsFirst(input.value, (maps) => this.graph.node('Resize', [maps, '', factors]));
    return { ...input, value, side: 2 * input.side };
  }

  groupNorm(input: Maps, layer: string, groups: number, epsilon: number): Maps {
    const { graph } = this;
    const { rows, side, channels } = input;
    const identity = [1, 0].map((value) => graph.constant(Array<number>(groups).fill(value), [groups]));
    const standard = this.#channelsFirst(input.value, (maps) => {
      const operands = [graph.reshape(maps, [rows, groups, -1]), ...identity];
      const value = graph.node('InstanceNormalization', operands, { epsilon: { float: epsilon } });
      return graph.reshape(value, [rows, channels, side, side]);
    });
    const vector = (part: string): string =>
      graph.weights(this.file.matrix(`${layer}.${part}`), this.dims({ rows: 1, side: 1, channels }));
    return { ...input, value: graph.node('Add', [graph.node('Mul', [standard, vector('weight')]), vector('bias')]) };
  }

  cellsOf({ value, rows, side, channels }: Maps): Tokens {
    const cells = this.#isChannelsLast ? value : this.graph.transpose(value, TO_CHANNELS_LAST);
    return { value: this.graph.reshape(cells, [-1, channels]), rows: rows * side ** 2, cells: side ** 2, channels };
  }

  mapsOf(cells: Vectors, like: Maps): Maps {
    const value = this.graph.reshape(cells.value, [like.rows, like.side, like.side, like.channels]);
    return { ...like, value: this.#isChannelsLast ? value : this.graph.transpose(value, TO_CHANNELS_FIRST) };
  }

  /** One of a layer's equal parts, such as the keys. */
  project(tokens: Tokens, layer: string, part = 0, channels = tokens.channels): Tokens {
    return { ...tokens, ...this.linear(tokens, layer, part * channels, channels), channels };
  }

  cosineAttention(queries: Tokens, keys: Tokens, values: Tokens): Tokens {
    const { graph } = this;
    // RMS normalisation gives a head the length √width. These gains make the product of two the logit.
    const gains = graph.constant(Array<number>(HEAD_WIDTH).fill(Math.sqrt(SHARPNESS / HEAD_WIDTH)), [HEAD_WIDTH]);
    const normalised = (tokens: Tokens): Tokens => ({
      ...tokens,
      value: graph.node('SimplifiedLayerNormalization', [graph.reshape(tokens.value, [-1, HEAD_WIDTH]), gains], {
        axis: -1,
        epsilon: { float: LENGTH_FLOOR / HEAD_WIDTH },
      }),
    });
    return this.attention([normalised(queries), normalised(keys), values], HEAD_WIDTH, 1);
  }

  attention(parts: [queries: Tokens, keys: Tokens, values: Tokens], headWidth: number, scale: number): Tokens {
    const { graph } = this;
    const [queries, keys, values] = parts;
    const [heads, rows] = [queries.channels / headWidth, queries.rows / queries.cells];
    this.flops += 4 * queries.rows * keys.cells * queries.channels;
    const flat = (value: string): Tokens => ({ ...queries, value: graph.reshape(value, [-1, queries.channels]) });
    if (this.form.fused) {
      const inputs = parts.map(({ value, cells, channels }) => graph.reshape(value, [rows, cells, channels]));
      return flat(graph.contribNode('MultiHeadAttention', inputs, { num_heads: heads, scale: { float: scale } }));
    }
    const byHead = ({ value, cells }: Tokens, order = HEADS_FIRST): string =>
      graph.transpose(graph.reshape(value, [rows, cells, heads, headWidth]), order);
    const products = graph.node('MatMul', [byHead(queries), byHead(keys, TOKENS_LAST)]);
    const logits = scale === 1 ? products : graph.node('Mul', [products, graph.constant([scale])]);
    return flat(graph.transpose(graph.node('MatMul', [graph.node('Softmax', [logits]), byHead(values)]), HEADS_FIRST));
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
