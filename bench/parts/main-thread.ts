import { setTimeout } from 'node:timers/promises';

import { PLACED, SCRIPT, widgetTag } from '../../tests/browser/support/widgets.ts';
import type { Backend } from '../../www/api/types.ts';
import { median, milliseconds } from '../../www/bench/figures.ts';
import type { SamplerEvents } from '../../www/widget/index.ts';
import { atMost, type Findings } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Stage } from '../stage.ts';

const MARK = 'first-picture';
const GPU_STEPS = 4;
/** A new tab and a new trace start processes, which would take the cores from the page. */
const SETTLE_MS = 2000;
const VISITS = 5;

/** Times are in microseconds. `tdur` leaves out the time that the thread waited for a core. */
interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
}

interface Watched {
  /** The backend that finished the page's first picture. */
  firstPicture: Promise<Backend>;
}

/** Runs in the page. A locator would do, but injects a script that is itself a long task. */
function watchWidgets(mark: string): void {
  (globalThis as unknown as Watched).firstPicture = new Promise((resolve, reject) => {
    const capture = { capture: true };
    addEventListener('done', (event) => resolve((event as SamplerEvents['done']).detail.backend), capture);
    addEventListener('error', (event: Event) => reject((event as SamplerEvents['error']).detail), capture);
  });
  performance.mark(mark);
}

async function longestTask(stage: Stage, url: string, backend: Backend): Promise<{ wall: number; busy: number }> {
  const page = await stage.browser.newPage();
  await page.addInitScript(watchWidgets, MARK);
  await stage.browser.startTracing(page, {
    categories: ['disabled-by-default-devtools.timeline', 'blink.user_timing'],
  });
  await setTimeout(SETTLE_MS);
  await page.goto(url);
  const ran = await page.evaluate(() => (globalThis as unknown as Watched).firstPicture);
  const { traceEvents } = JSON.parse(String(await stage.browser.stopTracing())) as { traceEvents: TraceEvent[] };
  await page.close();
  if (ran !== backend) throw new Error(`${url} sampled on ${ran}, not ${backend}`);
  const main = traceEvents.findLast(({ name }) => name === MARK);
  const tasks = traceEvents.filter(({ name, pid, tid }) => name === 'RunTask' && pid === main?.pid && tid === main.tid);
  if (tasks.length === 0) throw new Error(`the trace of ${url} has no task of the main thread`);
  const longest = (key: 'dur' | 'tdur'): number =>
    tasks.reduce((most, task) => Math.max(most, task[key] ?? 0), 0) / 1e3;
  return { wall: longest('dur'), busy: longest('tdur') };
}

export async function mainThread(stage: Stage, { rounds = VISITS }: Options): Promise<Findings> {
  const widget = (backend: Backend, more = {}): string =>
    stage.site.page(SCRIPT + widgetTag({ expression: PLACED, controls: '', backend, ...more }), {
      path: `/widget-${backend}.html`,
    });
  const pages: [string, Backend, string][] = [
    ['The playground', 'cpu', stage.site.url('/index.html?backend=cpu')],
    ['A widget', 'cpu', widget('cpu')],
    [`A widget, ${GPU_STEPS} steps`, 'webgpu', widget('webgpu', { steps: GPU_STEPS })],
  ];
  const found = [];
  for (const [name, backend, url] of pages) {
    const visits = [];
    while (visits.length < rounds) visits.push(await longestTask(stage, url, backend));
    const walls = visits.map(({ wall }) => wall);
    const busy = Math.max(...visits.map((visit) => visit.busy));
    found.push({ name, backend, wall: Math.max(...walls), usual: median(walls), busy });
  }
  return {
    title: 'The main thread',
    method: `From traces of ${rounds} visits to each page: its navigation, loading and first picture, with empty caches.`,
    head: ['Page', 'Backend', 'Longest task', 'In the median visit', 'Most CPU time in a task'],
    rows: found.map(({ name, backend, wall, usual, busy }) => [
      name,
      stage.label(backend),
      ...[wall, usual, busy].map(milliseconds),
    ]),
    targets: [
      atMost(
        'The longest task of the main thread',
        50,
        found.map(({ wall }) => wall),
        milliseconds,
      ),
    ],
  };
}
