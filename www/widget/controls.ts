import { element } from './dom.ts';
import { Labels } from './labels.ts';

/** The rows under the picture. It edits the host's attributes, and shows them. */
export class Controls {
  readonly #expression = element('input', {
    part: 'expression',
    'aria-label': 'Expression',
    placeholder: 'Expression',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
  });
  readonly #seed = element('input', { part: 'seed', type: 'number', min: '0', placeholder: '0' });
  readonly #next = element('button', { part: 'button next', type: 'button' }, 'Next seed');
  readonly labels: Labels;
  readonly root = element(
    'div',
    { part: 'controls' },
    this.#expression,
    element('label', {}, 'Seed', this.#seed),
    this.#next,
  );
  private readonly host: HTMLElement;

  constructor(host: HTMLElement) {
    this.host = host;
    this.labels = new Labels(host);
    this.#expression.after(this.labels.root);
    this.#expression.addEventListener('input', () => host.setAttribute('expression', this.#expression.value));
    this.#seed.addEventListener('input', () => host.setAttribute('seed', this.#seed.value));
    this.#next.addEventListener('click', () => {
      const next = Number(host.getAttribute('seed')) + 1;
      host.setAttribute('seed', String(Number.isSafeInteger(next) && next > 0 ? next : 0));
    });
  }

  update(): void {
    this.root.hidden = !this.host.hasAttribute('controls');
    void this.labels.update();
    for (const [name, input] of [
      ['expression', this.#expression],
      ['seed', this.#seed],
    ] as const) {
      // A text field would drop a line break, and join the words around it.
      const value = (this.host.getAttribute(name) ?? '').replace(/\s*\n\s*/g, ' ');
      // Assigning moves the caret, even when the value is the same.
      if (input.value !== value) input.value = value;
    }
  }
}
