// Conjoin's UNet, and then the sum of Eq. 11.
import type { OwnCard } from './card.ts';
import { FIELDS } from './inputs.ts';
import { Layers, type Maps, type Tokens, type Vectors } from './layers.ts';
import { recall } from './memory.ts';
import { conditionsOf, dense } from './workload.ts';

function selfAttention(layers: Layers, tokens: Tokens, name: string): Vectors {
  const part = (index: number): Tokens => layers.project(tokens, `${name}.qkv`, index);
  return layers.linear(layers.cosineAttention(part(0), part(1), part(2)), `${name}.merge`);
}

/** The tokens are constants and the operators plain, so onnxruntime folds all of this as it loads: it is no part of a step. */
function readTokens({ graph, file }: Layers, card: OwnCard, concepts: number): [Layers, Tokens] {
  const { alphabet, reader } = card.architecture;
  const layers = new Layers(graph, file, { layout: 'NHWC', fused: false });
  const values = conditionsOf(card, concepts).flatMap(({ tokens }) =>
    Array.from({ length: alphabet.tokens }, (_, at) => dense(tokens[at] ?? [], alphabet.token)),
  );
  const features = {
    value: graph.constant(values.flat(), [values.length, values[0]?.length ?? 0]),
    rows: values.length,
  };
  let tokens = { ...layers.linear(features, 'tokens.embed'), cells: alphabet.tokens, channels: reader[0] };
  for (let index = 0; index < reader[1]; index++) {
    tokens = layers.add(tokens, selfAttention(layers, tokens, `reader${index}`));
    const { value, rows } = layers.linear(tokens, `reader${index}.first`);
    const hidden = { value: graph.node('Mul', [value, graph.node('Sigmoid', [value])]), rows };
    tokens = layers.add(tokens, layers.linear(hidden, `reader${index}.second`));
  }
  return [layers, tokens];
}

export function composedUnet(layers: Layers, card: OwnCard, picture: Maps, concepts: number): string {
  const { graph } = layers;
  const { patch, widths, blocks, attention, shared, alphabet, expansion, memory } = card.architecture;
  const [rows, coarsest] = [1 + concepts, widths.length - 1];
  if (card.size % (patch << coarsest) !== 0) throw new Error("the peer's graph does not pad pictures");
  const embedding = layers.silu(layers.linear({ value: graph.input('features'), rows }, 'embed'));
  const reading = alphabet.tokens > 0 ? readTokens(layers, card, concepts) : undefined;
  const middleEnd = blocks.slice(0, coarsest + 1).reduce((sum, count) => sum + count);
  const columns = { shared_table: 0, table: 0 };
  let index = 0;

  function attend(x: Maps, name: string, isShared: boolean): Maps {
    let cells = layers.cellsOf(x);
    if (reading && !isShared) {
      const [once, tokens] = reading;
      const context = (part: number): Tokens => once.project(tokens, `${name}.cross.context`, part, x.channels);
      const read = layers.cosineAttention(layers.project(cells, `${name}.cross.query`), context(0), context(1));
      cells = layers.add(cells, layers.linear(read, `${name}.cross.merge`));
    }
    return layers.mapsOf(layers.add(cells, selfAttention(layers, cells, name)), x);
  }

  function block(x: Maps, level: number): Maps {
    const [name, isShared] = [`block${index}`, index < shared];
    const table = isShared ? 'shared_table' : 'table';
    const source = isShared ? { value: graph.input('noiseFeatures'), rows: 1 } : embedding;
    const fields = graph.input(`${isShared ? 'shared' : 'concept'}Fields${level}`);
    const hidden = layers.modulatedConv(x, `${name}.first`, { source, table, column: columns[table], fields });
    columns[table] += (1 + FIELDS) * x.channels;
    const sum = layers.add(layers.conv(layers.silu(hidden), `${name}.second`, 3), x);
    const attends = index < middleEnd && index >= middleEnd - attention;
    index++;
    return attends ? attend(sum, name, isShared) : sum;
  }

  /** A level's way down, all the coarser levels, and its way up. */
  function descend(x: Maps, level: number): Maps {
    const stage = (y: Maps, count = 0): Maps => (count === 0 ? y : stage(block(y, level), count - 1));
    const skip = stage(x, blocks[level]);
    if (level === coarsest) return skip;
    const suffix = level + 1 === coarsest ? '' : String(coarsest - 1 - level);
    const coarse = descend(layers.conv(skip, `down${suffix}`, 2, { stride: 2 }), level + 1);
    return stage(layers.add(layers.up(coarse, `up${suffix}`, 2), skip), blocks[2 * coarsest - level]);
  }

  const decoded = descend(layers.conv(picture, 'stem', patch, { stride: patch }), 0);
  const expanded = expansion > 0 ? layers.silu(layers.conv(decoded, 'expand', 1)) : decoded;
  const drawn = layers.conv(expanded, 'head', 1);
  const patches = memory ? recall(layers, memory, drawn, decoded) : drawn;
  const predictions = graph.reshape(layers.spread(patches, patch).value, [rows, -1]);
  return graph.reshape(graph.node('MatMul', [graph.input('shares'), predictions]), layers.dims(picture));
}
