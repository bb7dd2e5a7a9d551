import entangled from '../../models/mixtures/entangled.json';
import independent from '../../models/mixtures/independent.json';
import noisy from '../../models/mixtures/noisy.json';

/** As in a mixture file. The article calls it a cluster. */
export interface Component {
  mean: [x: number, y: number];
  std: number;
  weight: number;
  labels: string[];
}

export const MIXTURES = {
  independent: independent.components as Component[],
  noisy: noisy.components as Component[],
  entangled: entangled.components as Component[],
};
export type MixtureName = keyof typeof MIXTURES;
export const MIXTURE_TITLES = { independent: 'Independent', noisy: 'Noisy', entangled: 'Entangled' };
export const BOTH = 'a AND b';

/** A plot leaves this many standard deviations around each component. */
export const MARGIN = 3;
/** Half the width of a window that shows the shipped mixtures, and holds nearly all of a unit of noise. */
export const USUAL_REACH = 2.5;

/** Half the width of a square window that holds every component. */
export function reachOf(components: Component[]): number {
  return Math.max(USUAL_REACH, ...components.flatMap(({ mean, std }) => mean.map((at) => Math.abs(at) + MARGIN * std)));
}

/** The text of a mixture file, with a line for each component. */
export function fileOf(components: Component[]): string {
  return `{"components": [\n${components.map((component) => `  ${JSON.stringify(component)}`).join(',\n')}\n]}\n`;
}
