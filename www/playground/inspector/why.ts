// "Why this picture": each concept's push at each step, how the pushes interfere, and the model's own verdict.
import type { Report } from '../../api/types.ts';
import { element, find, paint } from '../dom.ts';
import { finishedPicture } from '../picture/picture.ts';
import { explain, type Explanation, MOST_PAIRS, signed, stepCaption } from './explanation.ts';
import { heatMap } from './heat.ts';
import type { Panel } from './inspector.ts';
import { sparkline } from './sparkline.ts';
import { type Moment, release } from './trace.ts';

/** A quarter of the way in, the objects are taking shape and the pushes are still strong. */
const FIRST_PROGRESS = 0.25;

/** A part of the view that follows the scrubber. */
interface Figure {
  root: HTMLElement;
  show(moment: Moment, index: number): void;
}

function guessFigure({ backend }: Report): Figure {
  const canvas = element('canvas', { role: 'img', 'aria-label': 'The model’s guess at this step' });
  const caption = element('figcaption', {}, element('strong', {}, 'The guess so far'), 'with every push added');
  return {
    root: element('figure', { class: 'guess' }, canvas, caption),
    show: ({ guess }) => paint(canvas, guess, backend),
  };
}

const conceptFigures = ({ concepts, hardest }: Explanation): Figure[] =>
  concepts.map(({ name, title, finding, strengths }, at) => {
    const canvas = element('canvas', { role: 'img', 'aria-label': `Heat map of the push of ${name}` });
    const line = sparkline(strengths, 0);
    const caption = element(
      'figcaption',
      {},
      element('strong', {}, title),
      element('span', { class: 'estimate', 'data-standing': finding?.standing ?? '' }, finding?.text ?? ''),
    );
    return {
      root: element('figure', { class: 'push' }, canvas, line.root, caption),
      show({ pushes, guess }, index) {
        const push = pushes[at];
        if (push) paint(canvas, heatMap(push, guess.width, hardest), 'cpu');
        line.mark(index);
      },
    };
  });

function pairFigures({ pairs }: Explanation): Figure[] {
  const note = find('p', 'pairs-note');
  note.hidden = pairs.length > 0 && pairs.length <= MOST_PAIRS;
  note.textContent =
    pairs.length === 0
      ? 'It takes two concepts to interfere.'
      : `The strongest ${MOST_PAIRS} of ${pairs.length} pairs.`;
  return pairs.slice(0, MOST_PAIRS).map(({ first, second, cosines }) => {
    const [line, reading] = [sparkline(cosines, -1), element('span', { class: 'reading' })];
    const names = element('span', { class: 'names' }, first, element('i', {}, ' with '), second);
    return {
      root: element('li', {}, names, line.root, reading),
      show(_, index) {
        reading.textContent = signed(cosines[index] ?? 0, 2);
        line.mark(index);
      },
    };
  });
}

function showWords({ spotlights }: Explanation): void {
  find('div', 'attention').hidden = spotlights.length === 0;
  const figures = spotlights.map(({ word, concept, image }) => {
    const canvas = element('canvas', { role: 'img', 'aria-label': `Attention map of ${word}` });
    paint(canvas, image, 'cpu');
    return element('figure', {}, canvas, element('figcaption', {}, element('strong', {}, word), `in “${concept}”`));
  });
  find('div', 'word-maps').replaceChildren(...figures);
}

export function whyPanel(): Panel & { progress(): number } {
  const scrubber = find('input', 'scrubber');
  let [moments, figures]: [Moment[], Figure[]] = [[], []];
  let progress = FIRST_PROGRESS;

  function showMoment(): void {
    const moment = moments[scrubber.valueAsNumber];
    if (!moment) return;
    scrubber.ariaValueText = find('span', 'scrubber-reading').textContent = stepCaption(moment, moments);
    for (const figure of figures) figure.show(moment, scrubber.valueAsNumber);
  }
  scrubber.addEventListener('input', () => {
    progress = scrubber.valueAsNumber / Math.max(1, moments.length - 1);
    showMoment();
  });

  return {
    progress: () => progress,
    show: ({ state: { expression, settings, seed } }) => [expression, settings, seed],
    async draw({ open: { model } }, signal) {
      const report = await finishedPicture(signal);
      const explanation = await explain(model, report, signal);
      release(moments);
      moments = explanation.moments;

      const pictures = [guessFigure(report), ...conceptFigures(explanation)];
      const pairs = pairFigures(explanation);
      figures = [...pictures, ...pairs];
      find('ul', 'verdicts').replaceChildren(
        ...explanation.findings.map(({ concept, text, standing }) =>
          element('li', { 'data-standing': standing }, `${concept}: ${text}`),
        ),
      );
      showWords(explanation);
      find('div', 'pushes').replaceChildren(...pictures.map(({ root }) => root));
      find('ul', 'pairs').replaceChildren(...pairs.map(({ root }) => root));
      scrubber.max = String(moments.length - 1);
      scrubber.valueAsNumber = Math.round(progress * (moments.length - 1));
      showMoment();
    },
  };
}
