import { controlRow, type Controls } from '../controls.ts';
import { DependencePanel, RATIO_KEY } from '../dependence.ts';
import type { Figure } from '../figure.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURE_TITLES, type MixtureName, MIXTURES } from '../mixtures.ts';
import { panelRow } from '../panel.ts';

export function independence(controls: Controls): Figure {
  const maps = (Object.keys(MIXTURES) as MixtureName[]).map((name) => ({
    components: MIXTURES[name],
    panel: new DependencePanel(name, `A map of the ratio on the ${name} mixture`, MIXTURE_TITLES[name]),
  }));
  const noise = controls.slider('Noise level', { min: 0, max: 1.5, step: 0.05, start: 0.6 }, show);

  function show(): void {
    for (const { components, panel } of maps) panel.show(components, BOTH, noise.value);
  }

  show();
  const panels = maps.map(({ panel }) => panel);
  const key = new Key(RATIO_KEY);
  return { panels, key, content: [controlRow(noise), panelRow(...panels), key.root] };
}
