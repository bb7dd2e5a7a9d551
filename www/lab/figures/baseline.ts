import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import type { Journey } from '../journeys.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURES } from '../mixtures.ts';
import { panelRow } from '../panel.ts';

export function baseline(controls: Controls): Figure {
  const diffusion = new FlowPanel('diffusion', 'Particles that follow the sum of two scores', {
    title: 'The sum of scores',
  });
  const chains = new FlowPanel('energies', 'Particles that make Langevin moves on the sum of two energies', {
    title: 'The sum of energies',
  });
  const panels = [diffusion, chains];
  for (const panel of panels) panel.onMeasure = panel.addShare('Particles on the right', ([x]) => x > 0);
  const titles = { plain: 'E(a) + E(b)', background: 'E(a) + E(b) − E' };
  const energy = controls.choice<keyof typeof titles>('Energy', titles, () => showChains(true));
  const start = controls.slider('Start', { min: -2, max: 2, step: 0.25, start: -1 }, () => showChains(false));
  const seed = controls.runAgain(show);
  const flow = () => ({ components: MIXTURES.noisy, expression: BOTH, seed: seed.value });

  function showChains(isAnimated: boolean): void {
    const energies: Journey['energies'] = { start: [start.value, 0], background: energy.value === 'background' };
    chains.show({ ...flow(), energies }, isAnimated);
  }

  function show(): void {
    diffusion.show(flow(), true);
    showChains(true);
  }

  show();
  const key = new Key(diffusion.key);
  return { panels, key, content: [controlRow(energy, start, seed), panelRow(...panels), key.root] };
}
