// A network's memory of patches. Like the engine, it reads only the likeliest entry of each cell.
import type { MemoryShape } from './card.ts';
import type { Layers, Maps } from './layers.ts';

const MAPS = 8;

/** `drawn` has each cell's pixels as its channels, and so has the result. `cells` are what the keys are made from. */
export function recall(layers: Layers, { subjects, parts, palettes }: MemoryShape, drawn: Maps, cells: Maps): Maps {
  const { graph, file } = layers;
  const pixels = drawn.channels / 3;
  const hidden = layers.cellsOf(layers.silu(layers.conv(cells, 'memory.hidden', 3)));
  const first = (value: string, count: number, axis: number): string =>
    graph.node('Slice', [value, ...[0, count, axis].map((number) => graph.integers([number]))]);

  function choose(from: number, options: number, read = options): { option: string; sureness: string } {
    const chances = first(graph.node('Softmax', [layers.linear(hidden, 'memory.keys', from, options).value]), read, 1);
    const lead = graph.node('Sub', [graph.node('ReduceMax', [chances], { axes: [1] }), graph.constant([0.5])]);
    const sureness = graph.node('Relu', [graph.node('Add', [lead, lead])]);
    return { option: graph.node('ArgMax', [chances], { axis: 1, keepdims: 0 }), sureness };
  }
  const subject = choose(0, subjects + 1, subjects);
  const part = choose(subjects + 1, parts);
  const palette = choose(subjects + 1 + parts, palettes);

  const table = (name: string, lines: number): string =>
    graph.weights(file.matrix(`${name}.weight`), [-1, lines, MAPS]);
  const entry = graph.node('Add', [graph.node('Mul', [subject.option, graph.integers([parts])]), part.option]);
  const maps = graph.node('Gather', [table('memory.patches', pixels), entry]);
  const mixtures = graph.node('Gather', [graph.transpose(table('memory.palettes', 3), [0, 2, 1]), palette.option]);
  const beneath = graph.reshape(layers.cellsOf(drawn).value, [-1, pixels, 3]);
  const hiddenPart = graph.node('Mul', [first(maps, 1, 2), beneath]);
  const change = graph.node('Sub', [graph.node('MatMul', [maps, mixtures]), hiddenPart]);
  const sureness = graph.node('Mul', [graph.node('Mul', [subject.sureness, part.sureness]), palette.sureness]);
  const scaled = graph.node('Mul', [graph.reshape(change, [-1, 3 * pixels]), sureness]);
  return layers.add(drawn, layers.mapsOf({ value: scaled, rows: hidden.rows }, drawn));
}
