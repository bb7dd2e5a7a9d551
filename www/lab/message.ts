import { element, withCode } from '../widget/dom.ts';

/** The engine speaks of a file and a model, where the visitor sees a table of clusters. */
export const causeOf = (error: unknown): string =>
  (error as Error).message
    .replace(/^the mixture file is not valid: /, '')
    .replace(/^in component/, 'in cluster')
    .replace(/^(it has \d+) components/, '$1 clusters')
    .replace('is not a word that this model knows', 'is not a label in this mixture');

/** A place for an error, which takes no room while there is none. */
export class Message {
  readonly #words = element('p', { role: 'alert' });
  readonly root = element('div', { class: 'error' }, this.#words);

  show(text = ''): void {
    this.#words.replaceChildren(...withCode(text).filter((piece) => piece !== ''));
  }
}
