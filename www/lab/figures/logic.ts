import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { Key } from '../key.ts';
import { MIXTURES } from '../mixtures.ts';
import { panelRow } from '../panel.ts';

const EXPRESSIONS = ['a AND NOT b', 'NOT a', 'a OR b'];
/** Wide enough to show where a fixed push carries the particles. */
const REACH = 4.2;

export function logic(controls: Controls): Figure {
  const panelFor = (key: string, title: string): FlowPanel =>
    new FlowPanel(key, `Particles under the ${key} method`, { title, targets: ['conjunction'] });
  const [sum, byOdds] = [panelFor('sum', 'The `sum` method'), panelFor('logic', 'The `logic` method')];
  const expression = controls.choice('Expression', Object.fromEntries(EXPRESSIONS.map((text) => [text, text])), show);
  const seed = controls.runAgain(show);

  function show(): void {
    const flow = { components: MIXTURES.independent, reach: REACH, expression: expression.value, seed: seed.value };
    sum.show({ ...flow, method: 'sum' }, true);
    byOdds.show({ ...flow, method: 'logic' }, true);
  }

  show();
  const key = new Key(sum.key);
  return { panels: [sum, byOdds], key, content: [controlRow(expression, seed), panelRow(sum, byOdds), key.root] };
}
