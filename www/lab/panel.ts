import { loadMixture, type Mixture } from '../api/mixture.ts';
import { element, withCode } from '../widget/dom.ts';
import { button } from './controls.ts';
import { Follower, type FollowerState, type Turn } from './follower.ts';
import { type Component, fileOf } from './mixtures.ts';
import { Plot } from './plot.ts';

/** What a section of the article shows. */
export interface Figure {
  content: HTMLElement[];
  panels: Panel[];
}

export const GRID_CELLS = 112;

/** Errors that no edit caused, and that may pass. */
const WORTH_RETRYING = ['DownloadError', 'DeviceError'];

/** Loads a mixture for as long as `use` takes. That costs only the parsing, so no figure keeps one. */
export async function withMixture<Result>(
  file: Component[] | string,
  options: { signal?: AbortSignal; swirl?: number },
  use: (mixture: Mixture) => Promise<Result>,
): Promise<Result> {
  const mixture = await loadMixture(typeof file === 'string' ? file : fileOf(file), options);
  return use(mixture).finally(() => mixture.dispose());
}

/** A named number under a plot. */
class Reading {
  readonly #value = element('dd', {}, '–');
  readonly root: HTMLElement;

  constructor(key: string, title: string) {
    this.root = element('div', { 'data-reading': key }, element('dt', {}, title), this.#value);
  }

  /** `bar`, from 0 to 1, underlines it. */
  show(text: string, bar = 0): void {
    this.#value.textContent = text;
    this.root.style.setProperty('--bar', String(Math.min(1, bar)));
  }
}

/** A plot with its title and readings, which follows the newest request. */
export class Panel {
  readonly plot: Plot;
  readonly readings = element('dl', { class: 'readings' });
  readonly root: HTMLElement;
  readonly follower: Follower;
  readonly #message = element('p', { role: 'alert' });
  readonly #retry = button('Retry', () => this.follower.retry(), { hidden: '' });
  readonly error = element('div', { class: 'error' }, this.#message, this.#retry);

  constructor(key: string, description: string, title?: string) {
    this.plot = new Plot(description);
    this.root = element(
      'div',
      { class: 'panel', 'data-panel': key },
      ...(title === undefined ? [] : [element('p', { class: 'title' }, ...withCode(title))]),
      this.plot.root,
      this.readings,
      this.error,
    );
    this.follower = new Follower(this.plot.root, (state, error) => this.#enter(state, error));
  }

  addReading(key: string, title: string): Reading {
    const reading = new Reading(key, title);
    this.readings.append(reading.root);
    return reading;
  }

  /** Draws at once, with no motion. */
  draw(work: (turn: Turn) => Promise<void>): void {
    this.follower.follow(work, false);
  }

  #enter(state: FollowerState, error?: Error): void {
    if (this.root.dataset.state === state && state !== 'error') return;
    this.root.dataset.state = state;
    this.#retry.hidden = !WORTH_RETRYING.includes(error?.name ?? '');
    // The engine speaks of a file, where the visitor has edited a table.
    const message = error?.message.replace(/^the mixture file is not valid: in component/, 'in cluster');
    this.#message.replaceChildren(...withCode(message ?? ''));
  }
}

export function panelRow(...panels: Panel[]): HTMLElement {
  return element('div', { class: 'panels' }, ...panels.map(({ root }) => root));
}
