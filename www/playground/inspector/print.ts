import type { PictureFrame, PictureOptions, Report } from '../../api/types.ts';
import { element, paint, withCode } from '../dom.ts';
import { causeOf } from '../notice.ts';
import type { Snapshot } from '../state/snapshot.ts';

/** The visitor's picture, with some of its options changed. */
export async function finished({ open, state }: Snapshot, options: PictureOptions): Promise<PictureFrame> {
  const sampling = open.model.sample(state.expression, { ...state.settings, seed: state.seed, ...options });
  try {
    return await sampling.finish();
  } finally {
    sampling.dispose();
  }
}

/** Works through the items in order, with `lanes` of them under way at once. */
export async function inLanes<Item, Result>(
  lanes: number,
  items: Item[],
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const [waiting, results] = [items.entries(), new Array<Result>()];
  const lane = async (): Promise<void> => {
    for (const [index, item] of waiting) results[index] = await work(item, index);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return results;
}

/** A finished picture, or the reason that there is none. */
export class Print {
  readonly canvas = element('canvas', { 'aria-hidden': 'true', width: '1', height: '1' });
  readonly #problem = element('span', { class: 'print-problem' });
  readonly root = element('span', { class: 'print' }, this.canvas, this.#problem);

  clear(): void {
    this.canvas.width = 1;
    this.canvas.hidden = true;
    this.#problem.replaceChildren();
  }

  async draw(snapshot: Snapshot, options: PictureOptions & { signal: AbortSignal }): Promise<Report | undefined> {
    try {
      const { image, report } = await finished(snapshot, options);
      paint(this.canvas, image, report.backend);
      image.close();
      this.canvas.hidden = false;
      return report;
    } catch (error) {
      options.signal.throwIfAborted();
      this.#problem.replaceChildren(...withCode(causeOf(error)));
      return undefined;
    }
  }
}
