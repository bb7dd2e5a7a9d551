// The large picture: the widget, and what is said under it.
import type { Report } from '../../api/index.ts';
import { abortable } from '../../engine/abortable.ts';
import { element, find, withCode } from '../dom.ts';
import { refuse } from '../notice.ts';
import { pictureAttributes, type State } from '../state/state.ts';
import type { Store } from '../state/store.ts';

/** Pictures up to this wide are pixel art, which smoothing would spoil. */
const PIXEL_ART_SIZE = 32;

export const sampler = find('conjoin-sampler', 'picture');

export function requestPicture(state: State, file?: File): void {
  sampler.modelFile = file;
  for (const [name, value] of Object.entries({ ...pictureAttributes(state), model: file ? undefined : state.model })) {
    if (value === undefined) sampler.removeAttribute(name);
    else sampler.setAttribute(name, value);
  }
}

/** Resolves once the picture that was last asked for is finished. */
export async function finishedPicture(signal: AbortSignal): Promise<Report> {
  if (sampler.state === 'done' && sampler.report) return sampler.report;
  const done = new Promise<Report>((resolve) => {
    sampler.addEventListener('done', ({ detail }) => resolve(detail), { once: true, signal });
  });
  return abortable(done, signal);
}

/** Calls back when a sampling's first frame arrives or its layout changes, and with nothing when it fails. */
export function watchReport(show: (report: Report | undefined) => void): void {
  let shown: string | undefined;
  const update = (): void => {
    const report = sampler.error ? undefined : sampler.report;
    const summary = JSON.stringify(report);
    if (summary !== shown) show(report);
    shown = summary;
  };
  for (const type of ['progress', 'done', 'error'] as const) sampler.addEventListener(type, update);
  update();
}

export const hasLayout = ({ expression, sampled }: Report): boolean => sampled !== expression;

function showWhatRan(report: Report | undefined): void {
  const backend = find('output', 'backend');
  backend.value = report ? { webgpu: 'WebGPU', cpu: 'CPU' }[report.backend] : '';
  find('output', 'method').value = report?.settings.method ?? '';
  find('span', 'effort').textContent = report ? `${report.settings.steps} steps` : '';
  find('p', 'ran').style.visibility = report ? 'visible' : 'hidden';
  const fallback = find('p', 'fallback');
  fallback.hidden = report?.fallback === undefined;
  fallback.replaceChildren(...withCode(`The CPU is drawing, because WebGPU is not in use: ${report?.fallback ?? ''}.`));
  find('section', 'layout').hidden = find('span', 'ran-layout').hidden = !(report && hasLayout(report));
  find('p', 'layout-text').replaceChildren(element('code', {}, report?.sampled ?? ''));
}

export function mountPicture(store: Store): void {
  store.watch(({ state, open }) => {
    requestPicture(state, open.file);
    document.body.classList.toggle('pixel-art', open.model.info.size <= PIXEL_ART_SIZE);
  });
  watchReport(showWhatRan);
  find('button', 'keep-layout').addEventListener('click', () => {
    store
      .open({ expression: sampler.report?.sampled ?? store.now.state.expression })
      .catch((error: unknown) => refuse('The layout could not be kept', error));
  });
}
