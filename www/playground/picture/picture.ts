// The large picture: the widget, and what is said under it.
import type { Report } from '../../api/index.ts';
import { abortable } from '../../engine/abortable.ts';
import { element, find, withCode } from '../dom.ts';
import { adaptersOf, type OpenModel } from '../state/library.ts';
import { sizeOf } from '../state/snapshot.ts';
import { pictureAttributes, type State } from '../state/state.ts';
import type { Store } from '../state/store.ts';

/** Pictures up to this wide are pixel art, which smoothing would spoil. */
const PIXEL_ART_SIZE = 32;
/** From this shape on, the picture takes the whole width of the page. */
const WIDE_ASPECT = 1.75;
const DRAFT_STEPS = 3;
const REST_MS = 300;

export const sampler = find('conjoin-sampler', 'picture');

export const isPixelArt = ({ model }: OpenModel): boolean => model.info.size <= PIXEL_ART_SIZE;

export function requestPicture(state: State, file?: File): void {
  sampler.modelFile = file;
  const source = { model: file ? undefined : state.model, with: adaptersOf(state.model).join(' ') || undefined };
  for (const [name, value] of Object.entries({ ...pictureAttributes(state), ...source })) {
    if (value === undefined) sampler.removeAttribute(name);
    else sampler.setAttribute(name, value);
  }
}

/** The widget shows a draft, which nothing else should take for the picture. */
let isDraft = false;

/** Resolves once the picture that was last asked for is finished, and rejects if it cannot be drawn. */
export async function finishedPicture(signal: AbortSignal): Promise<Report> {
  while (isDraft || (sampler.state !== 'done' && sampler.state !== 'error')) {
    const waiting = new AbortController();
    const ended = new Promise((resolve) => {
      for (const type of ['done', 'error'] as const)
        sampler.addEventListener(type, resolve, { signal: waiting.signal });
    });
    await abortable(ended, signal).finally(() => waiting.abort());
  }
  if (sampler.error || !sampler.report) throw sampler.error ?? new Error('there is no picture');
  return sampler.report;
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

export const hasLayout = ({ expression, sampled, settings }: Report): boolean =>
  settings.method === 'grounded' && sampled !== expression;

function showWhatRan(report: Report | undefined): void {
  const backend = find('output', 'backend');
  backend.value = report ? { webgpu: 'WebGPU', cpu: 'CPU' }[report.backend] : '';
  find('output', 'method').value = report?.settings.method ?? '';
  find('span', 'effort').textContent = report ? `${report.settings.steps} steps` : '';
  find('p', 'ran').style.visibility = report ? 'visible' : 'hidden';
  find('ul', 'notes').replaceChildren(...(report?.notes ?? []).map((note) => element('li', {}, ...withCode(note))));
  const fallback = find('p', 'fallback');
  fallback.hidden = report?.fallback === undefined;
  fallback.replaceChildren(...withCode(`The CPU is drawing, because WebGPU is not in use: ${report?.fallback ?? ''}.`));
  find('section', 'layout').hidden = find('span', 'ran-layout').hidden = !(report && hasLayout(report));
  find('p', 'layout-text').replaceChildren(element('code', {}, report?.sampled ?? ''));
}

/** While a ring or a slider is moving, the picture is a quick draft. It is finished when the pointer rests. */
function followStore(store: Store): void {
  let isPressed = false;
  let resting: ReturnType<typeof setTimeout> | undefined;
  const request = (asDraft: boolean): void => {
    const { state, open } = store.now;
    const { steps = open.model.info.defaults.steps } = state.settings;
    clearTimeout(resting);
    isDraft = asDraft && steps > DRAFT_STEPS;
    if (isDraft) resting = setTimeout(() => request(false), REST_MS);
    requestPicture(isDraft ? { ...state, settings: { ...state.settings, steps: DRAFT_STEPS } } : state, open.file);
  };
  for (const type of ['pointermove', 'pointerup', 'pointercancel'] as const) {
    addEventListener(type, ({ buttons }) => {
      isPressed = buttons > 0;
      if (isDraft && !isPressed) request(false);
    });
  }
  let requested: string | undefined;
  store.watch(({ state }) => {
    const wanted = JSON.stringify([state.model, pictureAttributes(state)]);
    if (wanted !== requested) request(isPressed);
    requested = wanted;
  });
}

export function mountPicture(store: Store): void {
  followStore(store);
  store.watch((snapshot) => {
    const [width, height] = sizeOf(snapshot);
    const aspect = width / height;
    document.body.style.setProperty('--aspect', String(aspect));
    document.body.classList.toggle('wide', aspect >= WIDE_ASPECT);
    document.body.classList.toggle('pixel-art', isPixelArt(snapshot.open));
  });
  watchReport(showWhatRan);
}
