import type { Corrector } from '../../api/types.ts';
import { element } from '../../widget/dom.ts';
import { Choice, controlRow, runAgain } from '../controls.ts';
import { flowKey, FlowPanel } from '../flow.ts';
import { BOTH, MIXTURE_TITLES, type MixtureName, MIXTURES } from '../mixtures.ts';
import type { Figure } from '../panel.ts';

const CORRECTORS = { none: 'None', langevin: 'Langevin', 'feynman-kac': 'Feynman-Kac' };

export function noise(): Figure {
  const panel = new FlowPanel('corrected', 'Particles that follow the sum, with the chosen corrector');
  const showShare = panel.addShare('Particles on the right', ([x]) => x > 0);
  const passes = panel.addReading('passes', 'Scores computed per particle');
  panel.onMeasure = (points, { report }) => {
    showShare(points);
    passes.show(report.passes.toLocaleString('en'));
  };
  const corrector = new Choice<Corrector>('Corrector', CORRECTORS, show);
  const { noisy, entangled } = MIXTURE_TITLES;
  const mixture = new Choice<MixtureName>('Mixture', { noisy, entangled }, show);
  const seed = runAgain(show);

  function show(): void {
    const components = MIXTURES[mixture.value];
    panel.show({ components, expression: BOTH, corrector: corrector.value, seed: seed.value }, true);
  }

  show();
  const controls = controlRow(corrector, mixture, seed);
  return { panels: [panel], content: [element('div', { class: 'solo' }, panel.root, controls), flowKey()] };
}
