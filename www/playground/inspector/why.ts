// "Why this picture": each concept's push at each step, how the pushes interfere, and the model's own estimate.
import type { Report } from '../../api/types.ts';
import { element, find, paint } from '../dom.ts';
import { conceptsIn, conceptText, groupOf } from '../state/terms.ts';
import { heatMap } from './heat.ts';
import type { Panel } from './inspector.ts';
import { sparkline } from './sparkline.ts';
import { type Moment, release, trace } from './trace.ts';

const MOST_PAIRS = 6;

/** A part of the view that follows the scrubber. */
interface Figure {
  root: HTMLElement;
  show(moment: Moment, index: number): void;
}

const largest = (values: Iterable<number>): number => [...values].reduce((most, value) => Math.max(most, value), 0);
const signed = (value: number, digits: number): string => {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value < 0 ? '−' : '+') + size;
};

function guessFigure({ backend }: Report): Figure {
  const canvas = element('canvas', { role: 'img', 'aria-label': 'The model’s guess at this step' });
  const caption = element('figcaption', {}, element('strong', {}, 'The guess so far'), 'with every push added');
  return {
    root: element('figure', { class: 'guess' }, canvas, caption),
    show: ({ guess }) => paint(canvas, guess, backend),
  };
}

function conceptFigures(concepts: string[], repelled: Set<string>, moments: Moment[], lifts: number[]): Figure[] {
  const hardest = largest(moments.flatMap(({ pushes }) => pushes.map(largest)));
  const strongest = largest(moments.flatMap(({ strengths }) => strengths)) || 1;
  return concepts.map((name, at) => {
    const canvas = element('canvas', { role: 'img', 'aria-label': `Heat map of the push of ${name}` });
    const line = sparkline(
      moments.map(({ strengths }) => (strengths[at] ?? 0) / strongest),
      0,
    );
    const lift = lifts[at] ?? 0;
    const verdict = `Estimate: ${lift > 0 ? 'present' : 'absent'} (${signed(lift, 1)})`;
    const title = element('strong', {}, repelled.has(name) ? `${name}, pushed away` : name);
    const caption = element('figcaption', {}, title, element('span', { class: 'estimate' }, verdict));
    return {
      root: element('figure', { class: 'push' }, canvas, line.root, caption),
      show({ pushes }, index) {
        const push = pushes[at];
        if (push) paint(canvas, heatMap(push, hardest), 'cpu');
        line.mark(index);
      },
    };
  });
}

/** The pairs that interfere most, in an order that holds still under the scrubber. */
function pairFigures(concepts: string[], moments: Moment[]): Figure[] {
  const pairs = concepts.flatMap((second, column) =>
    concepts.slice(0, column).map((first, row) => {
      const cosineAt = ({ cosines }: Moment): number => cosines[row]?.[column] ?? 0;
      return { first, second, cosineAt, peak: largest(moments.map((moment) => Math.abs(cosineAt(moment)))) };
    }),
  );
  const note = find('p', 'pairs-note');
  note.hidden = pairs.length > 0 && pairs.length <= MOST_PAIRS;
  note.textContent =
    pairs.length === 0
      ? 'It takes two concepts to interfere.'
      : `The strongest ${MOST_PAIRS} of ${pairs.length} pairs.`;
  pairs.sort((a, b) => b.peak - a.peak);
  return pairs.slice(0, MOST_PAIRS).map(({ first, second, cosineAt }) => {
    const [line, reading] = [sparkline(moments.map(cosineAt), -1), element('span', { class: 'reading' })];
    const names = element('span', { class: 'names' }, first, element('i', {}, ' with '), second);
    return {
      root: element('li', {}, names, line.root, reading),
      show(moment, index) {
        reading.textContent = signed(cosineAt(moment), 2);
        line.mark(index);
      },
    };
  });
}

export function whyPanel(): Panel {
  const scrubber = find('input', 'scrubber');
  let [moments, figures]: [Moment[], Figure[]] = [[], []];

  function showMoment(): void {
    const moment = moments[scrubber.valueAsNumber];
    if (!moment) return;
    const step = `Step ${moment.step} of ${moments.at(-1)?.step ?? 0}`;
    scrubber.ariaValueText = step;
    find('span', 'scrubber-reading').textContent = `${step}, noise ${Number(moment.sigma.toPrecision(2))}`;
    for (const figure of figures) figure.show(moment, scrubber.valueAsNumber);
  }
  scrubber.addEventListener('input', showMoment);

  return {
    show: ({ state: { expression, settings, seed } }) => [expression, settings, seed],
    async draw({ open: { model } }, report, signal) {
      const terms = conceptsIn(groupOf(await model.parse(report.sampled)));
      const repelled = new Set(report.concepts);
      for (const { concept, isRepelled } of terms) if (!isRepelled) repelled.delete(conceptText(concept));
      const traced = await trace(model, report, signal);
      const isSameLength = traced.moments.length === moments.length;
      release(moments);
      moments = traced.moments;

      const pictures = [guessFigure(report), ...conceptFigures(report.concepts, repelled, moments, traced.lifts)];
      const pairs = pairFigures(report.concepts, moments);
      figures = [...pictures, ...pairs];
      find('div', 'pushes').replaceChildren(...pictures.map(({ root }) => root));
      find('ul', 'pairs').replaceChildren(...pairs.map(({ root }) => root));
      scrubber.max = String(moments.length - 1);
      // A quarter of the way in, the objects are taking shape and the pushes are still strong.
      if (!isSameLength) scrubber.valueAsNumber = Math.floor(moments.length / 4);
      showMoment();
    },
  };
}
