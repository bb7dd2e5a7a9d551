import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURES } from '../mixtures.ts';
import { solo } from '../panel.ts';

const EXPRESSIONS = { anything: '', a: 'a', b: 'b', both: BOTH };

/** It comes before any prose, so it has no outline, reading or key to explain. */
export function opening(controls: Controls): Figure {
  const panel = new FlowPanel('opening', 'Dots that start as noise and gather in clusters', { targets: [] });
  const titles = { anything: 'Anything', a: 'a', b: 'b', both: 'a and b' };
  const wish = controls.choice<keyof typeof EXPRESSIONS>('Ask for', titles, show);
  const seed = controls.runAgain(show);

  function show(): void {
    panel.show({ components: MIXTURES.independent, expression: EXPRESSIONS[wish.value], seed: seed.value }, true);
  }

  show();
  return { panels: [panel], key: new Key(), content: [solo(panel, controlRow(wish, seed))] };
}
