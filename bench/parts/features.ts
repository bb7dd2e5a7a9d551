// Each feature through each interface, small and large.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { DIST } from '../../scripts/site/paths.ts';
import { NATIVE } from '../../tests/browser/support/pictures.ts';
import { fragment } from '../../tests/browser/support/playground.ts';
import { SCRIPT } from '../../tests/browser/support/widgets.ts';
import { median, rounded } from '../../www/bench/figures.ts';
import type { Findings } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Stage } from '../stage.ts';

type Attributes = Record<string, string>;
/** Times a picture of each of these requests in turn. */
type Interface = (requests: Attributes[]) => Promise<number[]>;

const THREE = 'green sphere AND red cylinder AND blue cube';
const CHAIN =
  'red cube left of blue sphere AND blue sphere behind green cylinder AND yellow cube right of green cylinder';
const story = (expression: string): Attributes => ({ model: 'storybook', expression });

const FEATURES: Record<string, Attributes> = {
  'One concept': { expression: 'purple cylinder' },
  'Three, by `sum`': { expression: THREE, method: 'sum' },
  'Three, by `joint`': { expression: THREE, method: 'joint' },
  'Three relations, by `grounded`': { expression: CHAIN, method: 'grounded' },
  'OR and NOT, by `logic`': { expression: '(green sphere OR red cylinder) AND NOT cube', method: 'logic' },
  'Two boxes': { expression: 'sphere IN (0, 0, 0.4, 1) AND cube IN (0.6, 0, 1, 1)' },
  'Three, with read-outs': { expression: THREE, method: 'sum', readouts: '' },
  'Three, best of 16': { expression: THREE, method: 'sum', 'best-of': '16' },
  'A sentence': story('a fox under a tree in the snow'),
  'Three adapters, merged': { ...story('a crab @octopus @reef @tiles'), with: 'octopus reef tiles' },
  'A panorama of 256 px': { ...story('a duck AND a castle'), width: '256' },
  'A panorama of 1,536 px': { ...story('a duck AND a castle'), width: '1536' },
};

const LOADING = { ...story('a fox'), steps: '1' };
const EVALUATION = ['eval', '--only', 'placed', '--concepts', '3', '--tasks', '100', '--seed', '500'];

function timeProgram(program: string, args: string[]): number {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'conjoin-'));
  const began = performance.now();
  execFileSync(program, args, { cwd: folder.path, stdio: 'pipe' });
  return performance.now() - began;
}

function command(program: string, first: string[], hasReadouts: boolean): Interface {
  const time = ({ expression = '', with: others, readouts, ...rest }: Attributes): number => {
    if (readouts !== undefined && !hasReadouts) return NaN;
    const flags = Object.entries({ ...rest, out: 'picture.png' }).flatMap(([name, value]) => [`--${name}`, value]);
    flags.push(...(others?.split(' ') ?? []).flatMap((name) => ['--with', name]));
    if (readouts !== undefined) flags.push('--readouts', 'readouts');
    return timeProgram(program, [...first, 'sample', expression, ...flags]);
  };
  return (requests) => Promise.resolve(requests.map(time));
}

function interfaces(stage: Stage): Record<string, Interface> {
  const inPage =
    (body: string, time: 'timeApi' | 'timeWidget'): Interface =>
    (requests) =>
      stage.visit(SCRIPT + body, (page) =>
        Array.fromAsync(requests, (request) =>
          page.evaluate(([time, it]) => bench[time](it), [time, request] as const),
        ),
      );
  const playground: Interface = (requests) =>
    stage.visit('', async (page) => {
      await page.goto(stage.site.url('/index.html?backend=cpu'));
      await page.addScriptTag({ url: '/bench-page.js' });
      await page.waitForSelector('conjoin-sampler[state=done]');
      // It loads the adapters and makes the read-outs by itself.
      const fields = (request: Attributes) =>
        Object.entries(request).filter(([name]) => !/^(with|readouts)$/.test(name));
      const links = requests.map((request) => fragment(Object.fromEntries(fields(request))));
      return Array.fromAsync(links, (link) => page.evaluate((it) => bench.timePlayground(it), link));
    });
  return {
    Command: command(NATIVE, [], true),
    "Node's command": command(process.execPath, [join(DIST, 'module', 'conjoin.js')], false),
    API: inPage('', 'timeApi'),
    Widget: inPage('<conjoin-sampler backend="cpu"></conjoin-sampler>', 'timeWidget'),
    Playground: playground,
  };
}

export async function features(stage: Stage, { rounds = 3 }: Options): Promise<Findings> {
  if (!existsSync(NATIVE)) throw new Error(`${NATIVE} does not exist: \`cargo build --release\` makes it`);
  const [all, rows] = [interfaces(stage), [] as string[][]];
  for (const [name, request] of Object.entries(FEATURES)) {
    // The first seed loads the model, and is not counted.
    const requests = Array.from({ length: 1 + rounds }, (_, round) => ({ ...request, seed: String(500 + round) }));
    const medians = await Array.fromAsync(Object.values(all), async (time) => median((await time(requests)).slice(1)));
    rows.push([name, ...medians.map((time) => (Number.isNaN(time) ? '' : rounded(time)))]);
  }
  const ofRounds = async (time: () => Promise<number[]>): Promise<string> =>
    rounded(median((await Array.fromAsync({ length: rounds }, time)).flat()));
  // The playground opens on this model, so it has nothing left to load.
  const loading = await Array.fromAsync(Object.values(all), (time) =>
    time === all.Playground ? '' : ofRounds(() => time([LOADING])),
  );
  const evaluation = median(Array.from({ length: rounds }, () => timeProgram(NATIVE, EVALUATION)));
  rows.push(['Loading, and one step', ...loading], ['`eval` of 100 tasks', rounded(evaluation), '', '', '', '']);
  return {
    title: 'Each feature through each interface: CPU',
    method: `Milliseconds to the finished picture; the median of ${rounds} seeds. A command's time includes starting and loading, and a page has its model loaded, except in the row for loading.`,
    head: ['Feature', ...Object.keys(all)],
    rows,
    targets: [],
  };
}
