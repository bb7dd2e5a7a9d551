import { parseHtml } from '../engine/trusted-types.ts';
import { attachShadow, ElementBase } from '../widget/dom.ts';
import article from './article.html?raw';
import { Controls } from './controls.ts';
import { exportButtons } from './export/buttons.ts';
import type { Figure } from './figure.ts';
import { baseline } from './figures/baseline.ts';
import { curl } from './figures/curl.ts';
import { independence } from './figures/independence.ts';
import { logic } from './figures/logic.ts';
import { noise } from './figures/noise.ts';
import { opening } from './figures/opening.ts';
import { results } from './figures/results.ts';
import { sandbox } from './figures/sandbox.ts';
import { score } from './figures/score.ts';
import { shelf } from './figures/shelf.ts';
import { weights } from './figures/weights.ts';
import { Message } from './message.ts';
import css from './styles/index.css?inline';

/** The figure of each `<section>` in article.html that has one, by its `id`. */
const FIGURES: Record<string, ((controls: Controls) => Figure) | undefined> = {
  opening,
  score,
  flow: sandbox,
  independence,
  noise,
  baseline,
  weights,
  curl,
  logic,
  relations: shelf,
  results,
};

/** A figure, and the `<figure>` that it fills. */
type Framed = Figure & { frame: HTMLElement };

/** `<conjoin-lab>`: the article on when summed scores are right, or the one `section` of it. */
export class ConjoinLab extends ElementBase {
  static readonly observedAttributes = ['section'];

  readonly #root = attachShadow(this, css);
  /** Absent until the element is first in a page, and after its section has changed. */
  #figures?: Framed[];
  /** Absent while the element is in no page. */
  #stay?: AbortController;

  connectedCallback(): void {
    const { signal } = (this.#stay = new AbortController());
    try {
      this.#figures ??= this.#render();
    } catch (error) {
      const message = new Message();
      message.show((error as Error).message);
      this.#root.replaceChildren(message.root);
    }
    for (const { frame, panels, connect } of this.#figures ?? []) {
      connect?.(signal);
      for (const { follower } of panels) follower.connect(frame, signal);
    }
  }

  disconnectedCallback(): void {
    this.#stay?.abort();
    this.#stay = undefined;
  }

  attributeChangedCallback(_: string, before: string | null, now: string | null): void {
    if (before === now) return;
    const wasLive = this.#stay !== undefined;
    this.disconnectedCallback();
    this.#figures = undefined;
    if (wasLive) this.connectedCallback();
  }

  #render(): Framed[] {
    const [all, wanted] = [[...parseHtml(article).children], this.getAttribute('section')];
    const sections = all.filter(({ id }) => !wanted || id === wanted);
    if (sections.length === 0) {
      throw new Error(`section must be one of ${all.map(({ id }) => id).join(', ')}, not "${wanted}"`);
    }
    this.#root.replaceChildren(...sections);
    return sections.flatMap((section) => this.#fill(section) ?? []);
  }

  #fill(section: Element): Framed | undefined {
    const [make, frame] = [FIGURES[section.id], section.querySelector('figure')];
    if (!make || !frame) return undefined;
    const name = this.id || [...document.querySelectorAll('conjoin-lab')].indexOf(this);
    const controls = new Controls(`conjoin-lab ${location.pathname} ${name} ${section.id}`);
    const figure = make(controls);
    const caption = frame.querySelector('figcaption');
    const words = () => ({
      heading: frame.dataset.heading ?? '',
      conditions: controls.conditions,
      caption: caption?.textContent ?? '',
    });
    frame.prepend(...figure.content, exportButtons(figure, `conjoin-lab-${section.id}`, words));
    return { ...figure, frame };
  }
}
