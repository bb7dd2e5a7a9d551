import entangled from '../../models/mixtures/entangled.json';
import independent from '../../models/mixtures/independent.json';
import noisy from '../../models/mixtures/noisy.json';
import { loadMixture, type Mixture } from '../api/mixture.ts';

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
export function fileOf(components: Component[], expression = ''): string {
  const lines = components.map((component) => `  ${JSON.stringify(component)}`).join(',\n');
  return `{"version": 2, "expression": ${JSON.stringify(expression)}, "components": [\n${lines}\n]}\n`;
}

/** Loads a mixture for as long as `use` takes. That costs only the parsing, so no figure keeps one. */
export async function withMixture<Result>(
  file: Component[] | string,
  options: { signal?: AbortSignal; swirl?: number },
  use: (mixture: Mixture) => Promise<Result>,
): Promise<Result> {
  const mixture = await loadMixture(typeof file === 'string' ? file : fileOf(file), options);
  return use(mixture).finally(() => mixture.dispose());
}
