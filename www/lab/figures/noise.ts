import type { Corrector } from '../../api/types.ts';
import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURE_TITLES, type MixtureName, MIXTURES } from '../mixtures.ts';
import { solo } from '../panel.ts';

const CORRECTORS = { none: 'None', langevin: 'Langevin', 'feynman-kac': 'Feynman-Kac' };

export function noise(controls: Controls): Figure {
  const panel = new FlowPanel('corrected', 'Particles that follow the sum, with the chosen corrector');
  const showShare = panel.addShare('Particles on the right', ([x]) => x > 0);
  const passes = panel.addReading('passes', 'Scores computed per particle');
  panel.onMeasure = (moment) => {
    showShare(moment);
    passes.show(moment.passes?.toLocaleString('en') ?? '');
  };
  const corrector = controls.choice<Corrector>('Corrector', CORRECTORS, show);
  const { noisy, entangled } = MIXTURE_TITLES;
  const mixture = controls.choice<MixtureName>('Mixture', { noisy, entangled }, show);
  const seed = controls.runAgain(show);

  function show(): void {
    const components = MIXTURES[mixture.value];
    panel.show({ components, expression: BOTH, corrector: corrector.value, seed: seed.value }, true);
  }

  show();
  const key = new Key(panel.key);
  return { panels: [panel], key, content: [solo(panel, controlRow(corrector, mixture, seed)), key.root] };
}
