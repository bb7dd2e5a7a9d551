import { milliseconds, rounded } from '../../www/bench/figures.ts';
import { atLeast, atMost, type Findings, PEER, type Target, times } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Result } from '../page/heat.ts';
import { nameOf } from '../peer/setups.ts';
import { courseFor, type Entry, type Heat, race, type Rival } from '../race.ts';
import type { Stage } from '../stage.ts';
import { IMPORTED } from '../subjects.ts';

const STOCK = "burn's stock operations";
const FLOATS = 'Conjoin, in floats alone';
/** Samples run from black to white over a range of 2. */
const GREY_LEVEL = 2 / 255;

function rivalName(rival: Rival): string {
  if (typeof rival !== 'string') return `${PEER}, ${nameOf(rival)}`;
  return rival === 'floats' ? FLOATS : STOCK;
}

const scientific = (value: number): string => value.toExponential(1);

function targets(stage: Stage, { subject, backend }: Entry, heats: Heat[]): Target[] {
  const label = `\`${subject.name}\`, ${stage.label(backend)}`;
  const leads = subject.name === IMPORTED ? { cpu: 2.5, webgpu: 5 } : { cpu: 4.5, webgpu: 14 };
  const all = heats.flatMap(({ conjoin, rivals }) =>
    [...rivals].map(([rival, result]) => ({ rival, ...result, lead: result.milliseconds / conjoin.milliseconds })),
  );
  const peer = all.filter(({ rival }) => typeof rival !== 'string');
  const stock = all.filter(({ rival }) => rival === 'checks');
  const lead = (name: string, limit: number, results: typeof all): Target =>
    atLeast(
      `${label}: speed of a step, against ${name}`,
      limit,
      results.map((result) => result.lead),
      times,
    );
  // WebGPU's speed targets are stated for the software adapter alone.
  const judgesSpeed = backend === 'cpu' || stage.adapter?.isSoftware;
  const found = [];
  if (peer.length > 0) {
    const differences = peer.map((result) => result.difference);
    found.push(atMost(`${label}: outputs, against ${PEER}`, 1e-3, differences, scientific));
    if (judgesSpeed) found.push(lead(PEER, leads[backend], peer));
  }
  if (all.some(({ rival }) => rival === 'floats')) {
    const levels = heats.map(({ conjoin }) => conjoin.difference / GREY_LEVEL);
    found.push(atMost(`${label}: grey levels that 16-bit products move any value`, 1, levels, rounded));
  }
  if (stock.length > 0 && judgesSpeed) found.push(lead(STOCK, 5, stock));
  if (backend === 'webgpu') {
    const dispatches = heats.map(({ conjoin }) => conjoin.dispatches);
    found.push(
      atMost(
        `${label}: dispatches that more concepts add`,
        0,
        [Math.max(...dispatches) - Math.min(...dispatches)],
        String,
      ),
    );
  }
  return found;
}

export async function stepTimes(stage: Stage, entry: Entry, options: Options): Promise<Findings> {
  const { subject, backend } = entry;
  const heats = await race(stage, entry, options);
  const { rounds, stepsPerLap } = courseFor(stage, entry, options);
  const ifGpu = (cell: string): string[] => (backend === 'webgpu' ? [cell] : []);
  const rows = heats.flatMap(({ concepts, conjoin, rivals: results }) => {
    const { flops } = subject.graph(concepts, options.peers[backend]);
    const row = (engine: string, result: Result): string[] => [
      String(concepts),
      rounded(flops / 1e9),
      engine,
      milliseconds(result.milliseconds),
      rounded(flops / result.milliseconds / 1e6),
      ...ifGpu(rounded(result.dispatches)),
      result === conjoin ? '' : times(result.milliseconds / conjoin.milliseconds),
      result.difference === 0 ? '' : scientific(result.difference),
    ];
    return [row('Conjoin', conjoin), ...[...results].map(([rival, result]) => row(rivalName(rival), result))];
  });
  return {
    title: `A step of \`${subject.name}\`: ${stage.label(backend)}${backend === 'cpu' ? ', one thread' : ''}`,
    method:
      `The mean of ${rounds} interleaved turns of ${stepsPerLap === 1 ? 'one step' : `${stepsPerLap} steps`}, ` +
      'along all of one DDIM path from the same noise but its first step. ' +
      'The difference is the largest in any value after any turn, from Conjoin in floats. ' +
      'FLOPs count every convolution as a direct one.',
    head: ['Concepts', 'GFLOP', 'Engine', 'Step', 'GFLOP/s', ...ifGpu('Dispatches'), "Conjoin's lead", 'Difference'],
    rows,
    targets: targets(stage, entry, heats),
  };
}
