import { parseHtml } from '../engine/trusted-types.ts';
import { attachShadow, element, ElementBase } from '../widget/dom.ts';
import article from './article.html?raw';
import { curl } from './figures/curl.ts';
import { independence } from './figures/independence.ts';
import { noise } from './figures/noise.ts';
import { results } from './figures/results.ts';
import { sandbox } from './figures/sandbox.ts';
import { shelf } from './figures/shelf.ts';
import { weights } from './figures/weights.ts';
import type { Figure, Panel } from './panel.ts';
import css from './style.css?inline';

/** The figure of each `<section>` in article.html, by its `id`. */
const FIGURES = new Map<string, () => Figure>(
  Object.entries({ flow: sandbox, independence, weights, curl, noise, relations: shelf, results }),
);

/** `<conjoin-lab>`: the article on when summed scores are right, or the one `section` of it. */
export class ConjoinLab extends ElementBase {
  static readonly observedAttributes = ['section'];

  readonly #root = attachShadow(this, css);
  /** Absent until the element is first in a page, and after its section has changed. */
  #panels?: Panel[];
  #isLive = false;

  connectedCallback(): void {
    this.#isLive = true;
    try {
      this.#panels ??= this.#render();
    } catch (error) {
      const message = element('p', { role: 'alert' }, (error as Error).message);
      this.#root.replaceChildren(element('div', { class: 'error' }, message));
    }
    for (const { follower } of this.#panels ?? []) follower.connect();
  }

  disconnectedCallback(): void {
    this.#isLive = false;
    for (const { follower } of this.#panels ?? []) follower.disconnect();
  }

  attributeChangedCallback(_: string, before: string | null, now: string | null): void {
    if (before === now) return;
    const wasLive = this.#isLive;
    this.disconnectedCallback();
    this.#panels = undefined;
    if (wasLive) this.connectedCallback();
  }

  #render(): Panel[] {
    const wanted = this.getAttribute('section');
    if (wanted && !FIGURES.has(wanted)) {
      throw new Error(`section must be one of ${[...FIGURES.keys()].join(', ')}, not "${wanted}"`);
    }
    const sections = [...parseHtml(article).children].filter(({ id }) => !wanted || id === wanted);
    this.#root.replaceChildren(...sections);
    return sections.flatMap((section) => {
      const figure = FIGURES.get(section.id)?.();
      section.querySelector('figure')?.prepend(...(figure?.content ?? []));
      return figure?.panels ?? [];
    });
  }
}
