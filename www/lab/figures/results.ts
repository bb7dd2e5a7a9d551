import measured from '../../../docs/results/scenes/results.json';
import { element } from '../../widget/dom.ts';
import { Choice, controlRow, keyEntry } from '../controls.ts';
import type { Figure } from '../panel.ts';

/** What this figure reads of a `Row` in src/evaluation/results.rs. Shares run from 0 to 1. */
interface Row {
  family: string;
  concepts: number;
  method: string;
  guidance: number;
  accuracy: number;
  interval: number[];
  chance: number | null;
}

const FAMILIES = [
  { family: 'positions', title: 'Positions', example: 'object at (0.3, 0.6)' },
  { family: 'relations', title: 'Relations', example: 'red cube left of blue sphere' },
  { family: 'placed', title: 'Named objects, placed', example: 'red cube at (0.3, 0.6)' },
  { family: 'unplaced', title: 'Named objects, anywhere', example: 'red cube' },
];

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function span(kind: string, from: number, to: number): HTMLElement {
  const made = element('span', { class: kind });
  made.style.left = percent(from);
  made.style.width = percent(to - from);
  return made;
}

function bar({ concepts, method, accuracy, interval: [low = 0, high = 1], chance }: Row): HTMLElement {
  const words = `95% interval ${percent(low)} to ${percent(high)}${chance === null ? '' : `; chance ${percent(chance)}`}`;
  const marks = [span('bar', 0, accuracy), span('interval', low, high)];
  if (chance !== null) marks.push(span('chance', chance, chance));
  return element(
    'tr',
    { class: method },
    element('th', { scope: 'row' }, `${concepts} ${method === 'sum' ? `concept${concepts > 1 ? 's' : ''}` : method}`),
    element('td', {}, element('div', { class: 'track', role: 'img', 'aria-label': words, title: words }, ...marks)),
    element('td', {}, percent(accuracy)),
  );
}

export function results(): Figure {
  const { tasks, settings } = measured;
  const rows: Row[] = measured.rows;
  const charts = element('div', { class: 'charts' });
  const groundedKey = keyEntry('grounded', 'Grounded: laid out by a solver, not learned');
  const method = new Choice('Method', { sum: 'Summed scores', both: 'Also grounded' }, show);

  function show(): void {
    const shown = rows.filter((row) => method.value === 'both' || row.method === 'sum');
    const tables = FAMILIES.flatMap(({ family, title, example }) => {
      const bars = shown.filter((row) => row.family === family).map(bar);
      const caption = element('caption', {}, element('b', {}, title), element('code', {}, example));
      const table = element('table', { 'data-family': family }, caption, element('tbody', {}, ...bars));
      return bars.length > 0 ? [table] : [];
    });
    charts.replaceChildren(...tables);
    groundedKey.hidden = method.value === 'sum';
  }

  show();
  const keys = [
    keyEntry('sum', 'Summed scores'),
    groundedKey,
    keyEntry('interval', '95% interval'),
    keyEntry('chance', 'Chance'),
  ];
  const bestOf = settings.bestOf > 1 ? `, best of ${settings.bestOf}` : '';
  const weights = [...new Set(rows.map(({ guidance }) => guidance))].join(' or ');
  const how = `${tasks} tasks for each bar; ${settings.steps} steps, the default weight (${weights})${bestOf}.`;
  return {
    panels: [],
    content: [
      controlRow(method),
      charts,
      element('ul', { class: 'key' }, ...keys),
      element('p', { class: 'how' }, how),
    ],
  };
}
