import { controlRow, type Controls, signed } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { heatEntry } from '../heat.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURES, USUAL_REACH, withMixture } from '../mixtures.ts';
import { GRID_CELLS, Panel, panelRow } from '../panel.ts';

const SIGMA = 0.5;
/** The colours end at this curl. */
const STRONGEST_CURL = 8;

export function curl(controls: Controls): Figure {
  const components = MIXTURES.independent;
  const map = new Panel('curl', 'A map of the curl of the summed score', `The curl, at noise ${SIGMA}`);
  const strongest = map.addReading('curl', 'Strongest curl');
  const flow = new FlowPanel('swirled', 'Particles that follow a score with a rotational error', {
    title: 'The particles',
  });
  const error = controls.slider('Rotational error', { min: -4, max: 4, step: 0.25, start: 2.5 }, () => show(false));
  const seed = controls.runAgain(() => show(true));

  function show(isAnimated: boolean): void {
    const swirl = error.value;
    const grid = { reach: USUAL_REACH, cells: GRID_CELLS };
    map.draw(async ({ signal }) => {
      const curls = await withMixture(components, { signal, swirl }, (it) => it.curl(BOTH, 1, SIGMA, grid));
      map.plot.showComponents(components, grid.reach);
      // Where there is no curl, there is no paint.
      const presence = curls.map((value) => Math.min(1, Math.abs(value)));
      map.plot.showHeat(curls, STRONGEST_CURL, presence);
      strongest.show(signed(curls.reduce((most, next) => (Math.abs(next) > Math.abs(most) ? next : most))));
    });
    flow.show({ components, expression: BOTH, swirl, seed: seed.value }, isAnimated);
  }

  show(true);
  const key = new Key([heatEntry('Clockwise', -1), heatEntry('Anticlockwise', 1), ...flow.key]);
  return { panels: [map, flow], key, content: [controlRow(error, seed), panelRow(map, flow), key.root] };
}
