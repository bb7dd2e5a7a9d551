import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURES } from '../mixtures.ts';
import { panelRow } from '../panel.ts';

/** Guidance acts where the labels are in doubt, so these clusters are wide enough to overlap. */
const OVERLAPPING = MIXTURES.independent.map((component) => ({ ...component, std: 0.6 }));
const REACH = 3.6;

export function weights(controls: Controls): Figure {
  const sum = new FlowPanel('sum', 'Particles that follow the sum of two scores', { title: `The sum: \`${BOTH}\`` });
  const mean = new FlowPanel('mean', 'Particles that follow the mean of two scores', {
    title: 'The mean: `MEAN(a, b)`',
  });
  const guidance = controls.slider('Guidance', { min: 0.25, max: 8, step: 0.25, start: 1 }, () => show(false));
  const seed = controls.runAgain(() => show(true));

  function show(isAnimated: boolean): void {
    const flow = { components: OVERLAPPING, reach: REACH, guidance: guidance.value, seed: seed.value };
    sum.show({ ...flow, expression: BOTH }, isAnimated);
    mean.show({ ...flow, expression: 'MEAN(a, b)' }, isAnimated);
  }

  show(true);
  const key = new Key(sum.key);
  return { panels: [sum, mean], key, content: [controlRow(guidance, seed), panelRow(sum, mean), key.root] };
}
