// The time from asking for a picture until it is finished, in each interface of a page. All are in milliseconds.
import type { ConjoinSampler } from '../../www/widget/index.ts';
import { companionsIn, readRequest } from '../../www/widget/attributes.ts';
import { timeWait } from './waits.ts';

type Attributes = Record<string, string>;

export async function timeApi(attributes: Attributes): Promise<number> {
  const { expression, model = 'scenes', options } = readRequest({ getAttribute: (name) => attributes[name] ?? null });
  const began = performance.now();
  await timeWait({ model, with: companionsIn(attributes.with?.split(' ') ?? []), expression, options });
  return performance.now() - began;
}

async function timeUntilDone(ask: (widget: ConjoinSampler) => void): Promise<number> {
  const widget = document.querySelector('conjoin-sampler');
  if (widget === null) throw new Error('the page has no widget');
  const began = performance.now();
  await new Promise((resolve, reject) => {
    widget.addEventListener('done', resolve);
    widget.addEventListener('error', () => reject(widget.error ?? new Error('the widget failed')));
    ask(widget);
  });
  return performance.now() - began;
}

export const timeWidget = (attributes: Attributes): Promise<number> =>
  timeUntilDone((widget) => Object.entries(attributes).forEach(([name, value]) => widget.setAttribute(name, value)));

export const timePlayground = (fragment: string): Promise<number> => timeUntilDone(() => (location.hash = fragment));
