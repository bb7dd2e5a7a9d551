import { heatEntry } from './heat.ts';
import { type Component, reachOf, withMixture } from './mixtures.ts';
import { GRID_CELLS, Panel } from './panel.ts';

/** The colours end at this ratio and at its inverse. */
const STRONGEST_RATIO = 2;
/** A cell shows in full from this share of the densest cell's, and fades out below it. */
const DENSE_ENOUGH = 0.05;

const ratioOf = (logarithm: number): string => {
  const ratio = Math.exp(logarithm);
  return ratio > 99 ? 'over 99' : ratio.toFixed(ratio < 10 ? 2 : 0);
};

/** A map of how far two concepts depend on each other, shown where the particles would be at that noise level. */
export class DependencePanel extends Panel {
  readonly #range = this.addReading('ratio', 'Ratio');

  show(components: Component[], expression: string, sigma: number): void {
    const grid = { reach: reachOf(components), cells: GRID_CELLS };
    const blurred = components.map((component) => ({ ...component, std: Math.hypot(component.std, sigma) }));
    this.draw(async ({ signal }) => {
      const map = await withMixture(components, { signal }, (it) => it.dependence(expression, sigma, grid));
      const densities = await withMixture(blurred, { signal }, (it) =>
        Promise.all([it.conjunction(expression, grid), it.product(expression, 1, grid)]),
      );
      const presence = new Float32Array(map.length);
      for (const shares of densities) {
        const enough = DENSE_ENOUGH * Math.max(...shares);
        shares.forEach((share, cell) => (presence[cell] = Math.max(presence[cell] ?? 0, Math.min(1, share / enough))));
      }
      this.plot.showComponents(components, grid.reach);
      this.plot.showHeat(map, Math.log(STRONGEST_RATIO), presence);

      const shown = map.filter((_, cell) => presence[cell] === 1);
      const [least, most] = [ratioOf(Math.min(...shown)), ratioOf(Math.max(...shown))];
      this.#range.show(least === most ? `${least}, flat` : `${least} to ${most}`);
    });
  }
}

export const RATIO_KEY = Object.entries({
  [`Ratio ${1 / STRONGEST_RATIO} or less`]: 1 / STRONGEST_RATIO,
  '0.8': 0.8,
  '1.0': 1,
  '1.25': 1.25,
  [`${STRONGEST_RATIO} or more`]: STRONGEST_RATIO,
}).map(([words, ratio]) => heatEntry(words, Math.log(ratio) / Math.log(STRONGEST_RATIO)));
