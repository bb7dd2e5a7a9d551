import { element } from '../widget/dom.ts';
import { milliseconds, rounded } from './figures.ts';
import { CONCEPT_COUNTS } from './workload.ts';

export const COLUMNS = ['Concepts', 'A step', 'A picture', 'Pictures a second'];

/** One backend's results. */
export class Panel {
  readonly root: HTMLElement;
  readonly #body = element('tbody');
  readonly #fault = element('p', { class: 'fault', role: 'alert' });
  readonly #figures = new Map<number, string[]>();
  readonly title: string;

  constructor(title: string, note: string) {
    this.title = title;
    const head = element(
      'thead',
      {},
      element('tr', {}, ...COLUMNS.map((name) => element('th', { scope: 'col' }, name))),
    );
    this.root = element(
      'section',
      { class: 'backend', 'aria-label': title },
      element('h2', {}, title),
      element('p', { class: 'muted' }, note),
      this.#fault,
      element('table', {}, head, this.#body),
    );
    this.#draw();
  }

  /** What has been measured, with the backend in front. */
  get rows(): string[][] {
    return [...this.#figures].map(([concepts, figures]) => [this.title, String(concepts), ...figures]);
  }

  record(concepts: number, stepTime: number, stepsPerPicture: number): void {
    const pictureTime = stepTime * stepsPerPicture;
    this.#figures.set(concepts, [milliseconds(stepTime), milliseconds(pictureTime), rounded(1000 / pictureTime)]);
    this.#draw();
  }

  fail(cause: string): void {
    this.#fault.textContent = `Not measured: ${cause}.`;
  }

  clear(): void {
    this.#fault.textContent = '';
    this.#figures.clear();
    this.#draw();
  }

  #draw(): void {
    const row = (concepts: number): HTMLElement => {
      const figures = this.#figures.get(concepts) ?? COLUMNS.slice(1).map(() => '–');
      const cells = figures.map((figure) => element('td', {}, figure));
      return element('tr', {}, element('th', { scope: 'row' }, String(concepts)), ...cells);
    };
    this.#body.replaceChildren(...CONCEPT_COUNTS.map(row));
  }
}
