import { and, at, not, or, related, within } from '../../www/api/expressions.ts';
import type { Point } from '../../www/api/types.ts';
import { expressionOf, OBJECTS } from '../../www/bench/workload.ts';
import type { ConjoinSampler } from '../../www/widget/index.ts';

/** No two are alike. Every 32 go through from 2 to 11 concepts, with each kind of term. */
function expressionFor(picture: number): string {
  const wander = (rate: number): number => Number((0.5 + 0.3 * Math.sin(rate * picture)).toFixed(3));
  const centre: Point = [wander(1), wander(0.37)];
  const moving = at('green sphere', centre);
  const last = [
    moving,
    and(moving, not('yellow cylinder')),
    or(moving, at('cyan cube', centre), related('purple', 'left of', 'cylinder')),
    within(moving, [0, 0], centre),
  ];
  const count = 1 + (Math.floor(picture / last.length) % OBJECTS.length);
  return and(expressionOf(count), last[picture % last.length] ?? moving);
}

/** Has the page's widget finish each of these pictures, one after another. */
export async function samplePictures(from: number, to: number): Promise<void> {
  const widget = document.querySelector<ConjoinSampler>('conjoin-sampler');
  if (widget === null) throw new Error('the page has no widget');
  for (let picture = from; picture < to; picture++) {
    const listening = new AbortController();
    await new Promise((resolve, reject) => {
      widget.addEventListener('done', resolve, { signal: listening.signal });
      widget.addEventListener('error', ({ detail }) => reject(detail), { signal: listening.signal });
      Object.assign(widget, { expression: expressionFor(picture), seed: picture });
    });
    listening.abort();
  }
}

/** Of the page and its workers, after a garbage collection. It needs a page that is cross-origin isolated. */
export async function memoryInUse(): Promise<number> {
  const meter = performance as Performance & { measureUserAgentSpecificMemory(): Promise<{ bytes: number }> };
  return (await meter.measureUserAgentSpecificMemory()).bytes;
}
