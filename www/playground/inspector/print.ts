import type { PictureOptions, Report } from '../../api/types.ts';
import { element, paint, withCode } from '../dom.ts';
import { causeOf } from '../notice.ts';
import type { Snapshot } from '../state/store.ts';

/** A finished picture, or the reason that there is none. */
export class Print {
  readonly canvas = element('canvas', { 'aria-hidden': 'true', width: '1', height: '1' });
  readonly #problem = element('span', { class: 'print-problem' });
  readonly root = element('span', { class: 'print' }, this.canvas, this.#problem);

  /** Fades what it shows, which is now out of date. */
  expire(): void {
    this.root.classList.remove('fresh');
  }

  async draw(
    { open, state }: Snapshot,
    options: PictureOptions & { signal: AbortSignal },
  ): Promise<Report | undefined> {
    const sampling = open.model.sample(state.expression, options);
    try {
      const { image, report } = await sampling.finish();
      paint(this.canvas, image, report.backend);
      image.close();
      this.#show('');
      return report;
    } catch (error) {
      options.signal.throwIfAborted();
      this.canvas.width = 1;
      this.#show(causeOf(error));
      return undefined;
    } finally {
      sampling.dispose();
    }
  }

  #show(problem: string): void {
    this.#problem.replaceChildren(...withCode(problem));
    this.root.classList.add('fresh');
  }
}
