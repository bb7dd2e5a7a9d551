import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { Key } from '../key.ts';
import { BOTH, MIXTURES, USUAL_REACH, withMixture } from '../mixtures.ts';
import { Panel, panelRow } from '../panel.ts';
import { CLUSTER_ENTRY, LOOKS, pairsOf } from '../plot.ts';

const GRID = { reach: USUAL_REACH, cells: 10 };

/** A push is the score for its expression less the score for none. */
const FIELDS = [
  { key: 'score', title: 'The score, s(x)', expression: '', isPush: false },
  { key: 'push-a', title: 'push(a)', expression: 'a', isPush: true },
  { key: 'push-b', title: 'push(b)', expression: 'b', isPush: true },
  { key: 'total', title: 'All three, added', expression: BOTH, isPush: false },
];

export function score(controls: Controls): Figure {
  const components = MIXTURES.independent;
  const fields = FIELDS.map((field) => ({
    ...field,
    panel: new Panel(field.key, `Arrows: ${field.title}`, field.title),
  }));
  const noise = controls.slider('Noise level', { min: 0.1, max: 2, step: 0.1, start: 0.6 }, show);

  function show(): void {
    const sigma = noise.value;
    // Scores shrink as the noise grows. This keeps their arrows in view, by the same factor in every panel.
    const scale = sigma ** 2 + 0.1;
    for (const { panel, expression, isPush } of fields) {
      panel.draw(({ signal }) =>
        withMixture(components, { signal }, async (mixture) => {
          const own = await mixture.score(expression, 1, sigma, GRID);
          const plain = isPush ? await mixture.score('', 1, sigma, GRID) : [];
          const vectors = pairsOf(own.map((part, at) => scale * (part - (plain[at] ?? 0))));
          panel.plot.showComponents(components, GRID.reach);
          panel.plot.showArrows(vectors);
        }),
      );
    }
  }

  show();
  const panels = fields.map(({ panel }) => panel);
  const arrow = { words: 'The arrow at one place', swatch: { d: 'M1 8H15m-5-3l5 3l-5 3', ...LOOKS.arrow } };
  const key = new Key([arrow, CLUSTER_ENTRY]);
  return { panels, key, content: [controlRow(noise), panelRow(...panels), key.root] };
}
