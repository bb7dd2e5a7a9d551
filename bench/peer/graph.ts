// Writes an ONNX graph, a node at a time. A value is known by its name.
import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  type AttributeProtoSchema,
  ModelProtoSchema,
  type NodeProtoSchema,
  TensorProto_DataType as DataType,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';

import type { Inputs } from './inputs.ts';
import type { Weights } from './model-file.ts';

const CONTRIB = 'com.microsoft';

type Attribute = number | number[] | { float: number };

function attribute([name, value]: [string, Attribute]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

function floats(name: string, dims: number[]): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = dims.map((length) => ({ value: { case: 'dimValue' as const, value: BigInt(length) } }));
  return { name, type: { value: { case: 'tensorType', value: { elemType: DataType.FLOAT, shape: { dim } } } } };
}

export class Graph {
  readonly #nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  readonly #constants: MessageInitShape<typeof TensorProtoSchema>[] = [];
  readonly #inputs = new Map<string, MessageInitShape<typeof ValueInfoProtoSchema>>();
  private readonly examples: Inputs;

  /** The examples give the shape of every input that it may take. */
  constructor(examples: Inputs) {
    this.examples = examples;
  }

  input(name: string): string {
    const example = this.examples[name];
    if (example === undefined) throw new Error(`the peer is fed no "${name}"`);
    this.#inputs.set(name, floats(name, example.dims));
    return name;
  }

  node(opType: string, input: string[], attributes: Record<string, Attribute> = {}, domain = ''): string {
    const name = `${opType}${this.#nodes.length}`;
    this.#nodes.push({ opType, domain, input, output: [name], attribute: Object.entries(attributes).map(attribute) });
    return name;
  }

  /** One of onnxruntime's own fused operators. */
  contribNode(opType: string, input: string[], attributes: Record<string, Attribute>): string {
    return this.node(opType, input, attributes, CONTRIB);
  }

  constant(values: number[], dims: number[] = []): string {
    return this.#store(DataType.FLOAT, dims, Float32Array.from(values));
  }

  weights({ stored, dims, scales }: Weights, shape?: number[]): string {
    const type = scales ? DataType.INT8 : DataType.FLOAT16;
    const widened = this.node('Cast', [this.#store(type, dims, stored)], { to: DataType.FLOAT });
    const value = scales ? this.node('Mul', [widened, this.weights(scales)]) : widened;
    return shape ? this.reshape(value, shape) : value;
  }

  integers(values: number[]): string {
    return this.#store(DataType.INT64, [values.length], BigInt64Array.from(values, BigInt));
  }

  reshape(value: string, dims: number[]): string {
    return this.node('Reshape', [value, this.integers(dims)]);
  }

  transpose(value: string, perm: number[]): string {
    return this.node('Transpose', [value], { perm });
  }

  toBytes(output: string, dims: number[]): Uint8Array {
    const model = create(ModelProtoSchema, {
      irVersion: 8n,
      opsetImport: [{ version: 17n }, { domain: CONTRIB, version: 1n }],
      graph: {
        name: 'step',
        node: this.#nodes,
        initializer: this.#constants,
        input: [...this.#inputs.values()],
        output: [floats(output, dims)],
      },
    });
    return toBinary(ModelProtoSchema, model);
  }

  #store(dataType: DataType, dims: number[], values: ArrayBufferView<ArrayBuffer>): string {
    const name = `constant${this.#constants.length}`;
    this.#constants.push({ name, dataType, dims: dims.map(BigInt), rawData: new Uint8Array(values.buffer) });
    return name;
  }
}
