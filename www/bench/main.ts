import { loadModel } from '../api/model.ts';
import type { Backend } from '../api/types.ts';
import { find } from '../widget/dom.ts';
import { type Adapter, findAdapter, webgpuLabel } from './adapter.ts';
import { markdownTable } from './figures.ts';
import { timeStep } from './measure.ts';
import { COLUMNS, Panel } from './panel.ts';
import { CONCEPT_COUNTS } from './workload.ts';

function describe(adapter?: Adapter): string {
  if (adapter === undefined) return 'This browser offers no adapter.';
  const warning = ' It runs on the CPU, so these times say nothing of a real GPU.';
  return `The adapter is ${adapter.name}.${adapter.isSoftware ? warning : ''}`;
}

const [measureButton, stopButton] = [find('button', 'measure'), find('button', 'stop')];
const [status, report] = [find('span', 'status'), find('section', 'report')];

const adapter = await findAdapter().catch(() => undefined);
const panels: Record<Backend, Panel> = {
  cpu: new Panel('CPU', 'One thread, with WebAssembly SIMD.'),
  webgpu: new Panel(webgpuLabel(adapter), describe(adapter)),
};

async function measureBackend(backend: Backend, signal: AbortSignal): Promise<void> {
  const device = backend === 'cpu' ? 'the CPU' : 'WebGPU';
  status.textContent = `Loading the model on ${device}…`;
  const model = await loadModel('scenes', { backend, signal });
  try {
    for (const concepts of CONCEPT_COUNTS) {
      status.textContent = `Measuring ${concepts} ${concepts === 1 ? 'concept' : 'concepts'} on ${device}…`;
      panels[backend].record(concepts, await timeStep(model, backend, concepts, signal), model.info.defaults.steps);
    }
  } finally {
    model.dispose();
  }
}

function showReport(): void {
  const rows = Object.values(panels).flatMap((panel) => panel.rows);
  const machine = `Browser: ${navigator.userAgent}\n\nWebGPU adapter: ${adapter?.name ?? 'none'}`;
  find('textarea', 'markdown').value = `${markdownTable(['Backend', ...COLUMNS], rows)}\n\n${machine}\n`;
  report.hidden = rows.length === 0;
}

function outcome(): string {
  const missed = Object.values(panels).filter(({ rows }) => rows.length < CONCEPT_COUNTS.length);
  if (report.hidden) return 'Nothing could be measured.';
  return missed.length === 0
    ? 'Finished.'
    : `Finished, but ${missed.map(({ title }) => title).join(' and ')} could not be measured.`;
}

/** A button that is disabled while it has the focus loses it, so the focus moves to the other. */
function swapButtons(from: HTMLButtonElement, to: HTMLButtonElement): void {
  to.disabled = false;
  if (document.activeElement === from) to.focus();
  from.disabled = true;
}

async function measureAll(): Promise<void> {
  const stop = new AbortController();
  stopButton.onclick = () => stop.abort();
  swapButtons(measureButton, stopButton);
  for (const panel of Object.values(panels)) panel.clear();
  showReport();
  for (const backend of ['cpu', 'webgpu'] as const) {
    await measureBackend(backend, stop.signal).catch((error: unknown) => {
      if (!stop.signal.aborted) panels[backend].fail((error as Error).message);
    });
  }
  showReport();
  status.textContent = stop.signal.aborted ? 'Stopped.' : outcome();
  swapButtons(stopButton, measureButton);
}

find('div', 'results').append(panels.cpu.root, panels.webgpu.root);
measureButton.onclick = measureAll;
measureButton.disabled = false;
