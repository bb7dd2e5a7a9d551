import { find, paint, withCode } from '../dom.ts';
import { sampler } from './picture.ts';

/** The widget's message is in its middle, so with less than this in sight it may be missed. */
const ENOUGH_IN_SIGHT = 0.6;

/** On a phone the controls are below the picture, so a bar keeps a copy of it, or its error, in sight. */
export function mountPeek(): void {
  const [bar, canvas, message] = [find('button', 'peek'), find('canvas', 'peek-picture'), find('span', 'peek-message')];
  const showState = (): void => {
    bar.classList.toggle('failed', sampler.error !== undefined);
    message.replaceChildren(...withCode(sampler.error?.message ?? 'Back to the picture'));
  };
  sampler.addEventListener('progress', ({ detail }) => {
    if (detail.state !== 'sampling') return;
    if (detail.step === detail.steps || matchMedia('(prefers-reduced-motion: no-preference)').matches) {
      paint(canvas, detail.image, detail.report.backend);
    }
  });
  new MutationObserver(showState).observe(sampler, { attributeFilter: ['state'] });
  bar.addEventListener('click', () => sampler.scrollIntoView({ block: 'center' }));

  const controls = find('div', 'composer');
  const seen = new Map<Element, IntersectionObserverEntry>();
  const onChange = (entries: IntersectionObserverEntry[]): void => {
    for (const entry of entries) seen.set(entry.target, entry);
    bar.hidden = (seen.get(sampler)?.intersectionRatio ?? 1) >= ENOUGH_IN_SIGHT || !seen.get(controls)?.isIntersecting;
  };
  const observer = new IntersectionObserver(onChange, { threshold: [0, ENOUGH_IN_SIGHT] });
  observer.observe(sampler);
  observer.observe(controls);
}
