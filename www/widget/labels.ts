import { and, label } from '../api/expressions.ts';
import type { Model } from '../api/model.ts';
import type { ExpressionNode } from '../api/types.ts';
import { button, element } from './dom.ts';

const termsOf = (tree: ExpressionNode): ExpressionNode[] => (tree.type === 'and' ? tree.terms : [tree]);
const isLabel = (term: ExpressionNode, name: string): boolean => term.type === 'concept' && term.label === name;

/** A button for each of a model's labels, which adds it to the host's expression or takes it out. */
export class Labels {
  readonly root = element('div', { part: 'labels', role: 'group', 'aria-label': 'Labels', hidden: '' });
  #model?: Model;
  #buttons = new Map<string, HTMLButtonElement>();
  /** Each edit waits for the one before, whose result it reads. */
  #edits = Promise.resolve();
  private readonly host: HTMLElement;

  constructor(host: HTMLElement) {
    this.host = host;
  }

  offer(model: Model | undefined): void {
    this.#model = model;
    const vocabulary = model?.info.vocabulary;
    const names = vocabulary?.kind === 'labels' ? vocabulary.labels : [];
    const press = (name: string) => (): void => {
      this.#edits = this.#edits.then(() => this.#toggle(name));
    };
    this.#buttons = new Map(names.map((name) => [name, button({ part: 'button label' }, press(name), name)]));
    this.root.replaceChildren(...this.#buttons.values());
    this.root.hidden = names.length === 0;
    void this.update();
  }

  async update(): Promise<void> {
    if (this.#buttons.size === 0 || !this.host.hasAttribute('controls')) return;
    const tree = await this.#parse(this.#text);
    const terms = tree ? termsOf(tree) : [];
    for (const [name, made] of this.#buttons) made.ariaPressed = String(terms.some((term) => isLabel(term, name)));
  }

  get #text(): string {
    return this.host.getAttribute('expression') ?? '';
  }

  async #parse(text: string): Promise<ExpressionNode | undefined> {
    return this.#model?.parse(text).catch(() => undefined);
  }

  async #toggle(name: string): Promise<void> {
    const text = this.#text;
    const [tree, added] = await Promise.all([this.#parse(text), this.#parse(label(name))]);
    if (added === undefined) return;
    // Text that does not parse may be waiting for a label, as after `AND NOT`. None of it is dropped.
    let edited = `${text.trimEnd()} ${added.text}`;
    if (tree !== undefined) {
      const terms = termsOf(tree);
      const others = terms.filter((term) => !isLabel(term, name));
      edited = and(...others, ...(others.length < terms.length ? [] : [added]));
    }
    const canonical = await this.#parse(edited);
    if (this.#text === text) this.host.setAttribute('expression', canonical?.text ?? edited);
  }
}
