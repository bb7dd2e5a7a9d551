import { element, withCode } from '../widget/dom.ts';
import { button } from './controls.ts';
import { Follower, type FollowerState, type Turn } from './follower.ts';
import { causeOf, Message } from './message.ts';
import { Plot } from './plot.ts';

export const GRID_CELLS = 112;

/** Errors that no edit caused, and that may pass. */
const WORTH_RETRYING = ['DownloadError', 'DeviceError'];
const NO_VALUE = '–';

/** A named number under a plot. */
class Reading {
  readonly #value = element('dd', {}, NO_VALUE);
  readonly root: HTMLElement;
  readonly title: string;

  constructor(key: string, title: string) {
    this.title = title;
    this.root = element('div', { 'data-reading': key }, element('dt', {}, title), this.#value);
  }

  get text(): string {
    return this.#value.textContent;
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
  readonly readings: Reading[] = [];
  readonly #list = element('dl', { class: 'readings', hidden: '' });
  /** What the readings alone would not say. */
  readonly remark = element('p', { class: 'remark', role: 'status' });
  /** Small drawings of the first samples, each an `<svg>`. */
  readonly thumbnails = element('div', { class: 'thumbnails', role: 'img', hidden: '' });
  readonly message = new Message();
  readonly root: HTMLElement;
  readonly follower = new Follower((state, error) => this.#enter(state, error));
  readonly #retry = button('Retry', () => this.follower.retry());
  readonly title: string | undefined;

  /** `title` may have code between backticks. */
  constructor(key: string, description: string, title?: string) {
    this.title = title;
    this.plot = new Plot(description);
    this.message.root.append(this.#retry);
    this.root = element(
      'div',
      { class: 'panel', 'data-panel': key },
      ...(title === undefined ? [] : [element('p', { class: 'title' }, ...withCode(title))]),
      this.plot.root,
      element('div', { class: 'findings' }, this.#list, this.remark, this.thumbnails),
      this.message.root,
    );
    this.#enter('waiting');
  }

  addReading(key: string, title: string): Reading {
    const reading = new Reading(key, title);
    this.readings.push(reading);
    this.#list.append(reading.root);
    this.#list.hidden = false;
    return reading;
  }

  /** Draws at once, with no motion. */
  draw(work: (turn: Turn) => Promise<void>): void {
    this.follower.follow(work, false);
  }

  #enter(state: FollowerState, error?: Error): void {
    if (this.root.dataset.state === state && !error) return;
    this.root.dataset.state = state;
    this.#retry.hidden = !WORTH_RETRYING.includes(error?.name ?? '');
    this.message.show(error && causeOf(error));
    if (!error) return;
    // What is drawn answers an earlier request.
    this.plot.markStale();
    this.remark.textContent = '';
    for (const reading of this.readings) reading.show(NO_VALUE);
  }
}

export function panelRow(...panels: Panel[]): HTMLElement {
  return element('div', { class: 'panels' }, ...panels.map(({ root }) => root));
}

/** One plot, with its controls and readings beside it where there is room. */
export const solo = (panel: Panel, controls: HTMLElement): HTMLElement =>
  element('div', { class: 'solo' }, panel.root, controls);
