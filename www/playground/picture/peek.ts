import { find, paint } from '../dom.ts';
import { sampler } from './picture.ts';

/** On a phone the controls are below the picture, so a small copy of it stays in sight while they are used. */
export function mountPeek(): void {
  const peek = find('canvas', 'peek');
  const controls = find('div', 'expression-card');
  sampler.addEventListener('progress', ({ detail }) => {
    if (detail.state !== 'sampling') return;
    if (detail.step === detail.steps || matchMedia('(prefers-reduced-motion: no-preference)').matches) {
      paint(peek, detail.image, detail.report.backend);
    }
  });
  const seen = new Map<Element, number>();
  const onChange = (entries: IntersectionObserverEntry[]): void => {
    for (const { target, intersectionRatio } of entries) seen.set(target, intersectionRatio);
    peek.hidden = (seen.get(sampler) ?? 1) >= 0.4 || (seen.get(controls) ?? 0) < 0.2;
  };
  const observer = new IntersectionObserver(onChange, { threshold: [0.2, 0.4] });
  observer.observe(sampler);
  observer.observe(controls);
}
