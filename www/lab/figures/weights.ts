import { controlRow, runAgain, slider } from '../controls.ts';
import { flowKey, FlowPanel } from '../flow.ts';
import { BOTH, MIXTURES } from '../mixtures.ts';
import { type Figure, panelRow } from '../panel.ts';

/** A weight acts where the labels are in doubt, so these clusters are wide enough to overlap. */
const OVERLAPPING = MIXTURES.independent.map((component) => ({ ...component, std: 0.6 }));
const REACH = 3.6;

export function weights(): Figure {
  const sum = new FlowPanel('sum', 'Particles that follow the sum of two scores', `The sum: \`${BOTH}\``);
  const mean = new FlowPanel('mean', 'Particles that follow the mean of two scores', 'The mean: `MEAN(a, b)`');
  const weight = slider('Weight', { min: 0.25, max: 8, step: 0.25, start: 1 }, () => show(false));
  const seed = runAgain(() => show(true));

  function show(isAnimated: boolean): void {
    const flow = { components: OVERLAPPING, reach: REACH, guidance: weight.value, seed: seed.value };
    sum.show({ ...flow, expression: BOTH }, isAnimated);
    mean.show({ ...flow, expression: 'MEAN(a, b)' }, isAnimated);
  }

  show(true);
  return { panels: [sum, mean], content: [controlRow(weight, seed), panelRow(sum, mean), flowKey()] };
}
