import { controlRow, slider } from '../controls.ts';
import { dependenceKey, DependencePanel } from '../dependence.ts';
import { BOTH, MIXTURE_TITLES, type MixtureName, MIXTURES } from '../mixtures.ts';
import { type Figure, panelRow } from '../panel.ts';

export function independence(): Figure {
  const maps = (Object.keys(MIXTURES) as MixtureName[]).map((name) => ({
    components: MIXTURES[name],
    panel: new DependencePanel(name, `A map of the ratio on the ${name} mixture`, MIXTURE_TITLES[name]),
  }));
  const noise = slider('Noise', { min: 0, max: 1.5, step: 0.05, start: 0.6 }, show);

  function show(): void {
    for (const { components, panel } of maps) panel.show(components, BOTH, noise.value);
  }

  show();
  const panels = maps.map(({ panel }) => panel);
  return { panels, content: [controlRow(noise), panelRow(...panels), dependenceKey()] };
}
