import { controlRow, runAgain, signed, slider } from '../controls.ts';
import { flowKey, FlowPanel } from '../flow.ts';
import { heatKey } from '../heat.ts';
import { BOTH, MIXTURES, USUAL_REACH } from '../mixtures.ts';
import { type Figure, GRID_CELLS, Panel, panelRow, withMixture } from '../panel.ts';

const SIGMA = 0.5;
/** The colours end at this curl. */
const STRONGEST_CURL = 8;

export function curl(): Figure {
  const components = MIXTURES.independent;
  const map = new Panel('curl', 'A map of the curl of the summed score', `The curl, at noise ${SIGMA}`);
  const strongest = map.addReading('curl', 'Strongest curl');
  map.root.append(heatKey('Clockwise', 'Anticlockwise'));
  const flow = new FlowPanel('swirled', 'Particles that follow a score with a rotational error', 'The samples');
  const error = slider('Rotational error', { min: -4, max: 4, step: 0.25, start: 2.5 }, () => show(false));
  const seed = runAgain(() => show(true));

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
  return { panels: [map, flow], content: [controlRow(error, seed), panelRow(map, flow), flowKey()] };
}
