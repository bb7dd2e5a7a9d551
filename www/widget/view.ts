import type { Model } from '../api/model.ts';
import type { PictureFrame } from '../api/types.ts';
import { Controls } from './controls.ts';
import { attachShadow, contextFor, element, withCode } from './dom.ts';
import css from './style.css?inline';

/** Errors that no attribute caused, and that may pass. */
const WORTH_RETRYING = ['DownloadError', 'ModelError', 'DeviceError'];

/** A picture with fewer pixels a side is only a blur when it is smoothed. */
const SMOOTH_FROM = 32;

/** The widget's shadow tree. */
export class View {
  readonly #canvas = element('canvas', { part: 'canvas', role: 'img', width: '1', height: '1' });
  readonly #poster = element('img', { part: 'poster', alt: '', loading: 'lazy' });
  readonly #progress = element('progress', { part: 'progress', hidden: '' });
  readonly #message = element('p', { part: 'message', role: 'alert' });
  readonly #retry = element('button', { part: 'button retry', type: 'button' }, 'Retry');
  readonly #error = element('div', { part: 'error', hidden: '' }, this.#message, this.#retry);
  readonly #root: ShadowRoot;
  readonly #controls: Controls;
  #hasPicture = false;
  private readonly host: HTMLElement;

  constructor(host: HTMLElement, onRetry: () => void) {
    this.host = host;
    this.#controls = new Controls(host);
    this.#retry.addEventListener('click', onRetry);
    const picture = element('div', { part: 'picture' }, this.#canvas, this.#poster, this.#progress, this.#error);
    this.#root = attachShadow(host, css);
    this.#root.append(picture, this.#controls.root);
    this.showAttributes();
  }

  showAttributes(): void {
    const expression = this.host.getAttribute('expression')?.trim();
    const description = expression ? `A generated picture of: ${expression}` : 'A generated picture';
    const alt = this.host.getAttribute('alt') ?? description;
    this.#canvas.ariaLabel = alt;
    this.#canvas.ariaHidden = alt === '' ? 'true' : null;
    const poster = this.host.getAttribute('poster');
    this.#poster.hidden = !poster || this.#hasPicture;
    if (poster && poster !== this.#poster.getAttribute('src')) this.#poster.src = poster;
    this.#controls.update();
  }

  showModel(model: Model | undefined): void {
    this.#controls.labels.offer(model);
  }

  draw(frame: PictureFrame): void {
    const { image } = frame;
    this.#resize(image.width, image.height);
    this.#canvas.classList.toggle('coarse', Math.max(image.width, image.height) < SMOOTH_FROM);
    contextFor(this.#canvas, frame.report.backend)?.drawImage(image, 0, 0);
    this.#hasPicture = this.#poster.hidden = true;
  }

  /** Takes the shape of the first picture before it is drawn, so that the page moves as early as it can. */
  expect(width: number, height: number): void {
    if (!this.#hasPicture && width > 0 && height > 0) this.#reshape(width / height);
  }

  #resize(width: number, height: number): void {
    if (this.#canvas.width === width && this.#canvas.height === height) return;
    Object.assign(this.#canvas, { width, height });
    this.#reshape(width / height);
  }

  #reshape(aspect: number): void {
    const rule = this.#root.adoptedStyleSheets[0]?.cssRules[0] as CSSStyleRule | undefined;
    rule?.style.setProperty('--aspect', String(aspect));
  }

  /** A `total` of 0 is unknown. */
  showProgress(label: string, done: number, total: number): void {
    this.#progress.hidden = false;
    this.#progress.ariaLabel = label;
    if (total > 0) this.#progress.value = done / total;
    else this.#progress.removeAttribute('value');
  }

  hideProgress(): void {
    this.#progress.hidden = true;
  }

  showError(error: Error | undefined): void {
    this.#error.hidden = error === undefined;
    this.#error.classList.toggle('caption', error?.name === 'NotSupportedError' && !this.#poster.hidden);
    this.#retry.hidden = !WORTH_RETRYING.includes(error?.name ?? '');
    this.#message.replaceChildren(...withCode(error?.message ?? ''));
  }
}
