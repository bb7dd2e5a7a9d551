import measured from '../../../docs/results/scenes/results.json';
import { element } from '../../widget/dom.ts';
import { type Bar, type Chart, chartsBlock, chartTable, INTERVAL_ENTRY, percent } from '../charts.ts';
import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { Key, SQUARE } from '../key.ts';
import { COLOURS } from '../svg.ts';

/** What this figure reads of a `Row` in src/worlds/scenes/table.rs. Shares run from 0 to 1. */
interface Row {
  family: string;
  concepts: number;
  method: string;
  guidance: number;
  steps?: number;
  accuracy: number;
  interval: number[];
  chance?: number | null;
  once?: number;
  onceInterval?: number[];
}

/** One chart: a family of tasks, by the first count or the strict one. */
interface Question {
  family: string;
  isStrict: boolean;
  title: string;
}

const byBothCounts = (family: string): Question[] => [
  { family, isStrict: false, title: 'Copies allowed' },
  { family, isStrict: true, title: 'Each named object once' },
];

const VIEWS = {
  Relations: {
    example: 'red cube left of blue sphere',
    questions: [
      ...byBothCounts('relations'),
      { family: 'only', isStrict: true, title: 'Each once, and nothing else: ONLY' },
    ],
  },
  Positions: {
    example: 'object at (0.3, 0.6)',
    questions: [{ family: 'positions', isStrict: false, title: 'An object at each position' }],
  },
  Objects: { example: 'red cube', questions: byBothCounts('unplaced') },
};

/** From so many concepts up, a family's tasks name more than training ever did; see `Cell::all`. */
const UNTRAINED: Record<string, number | undefined> = { only: 7, positions: 10 };
const isUntrained = ({ family, concepts }: Row): boolean => concepts >= (UNTRAINED[family] ?? Infinity);

const METHODS = [
  { name: 'sum', colour: '#8fadf7', words: 'sum: one push for each concept' },
  { name: 'joint', colour: COLOURS.green, words: 'joint: one push for them all' },
  { name: 'grounded', colour: '#f5b571', words: 'grounded: laid out by a search, not learned' },
];

const ROWS: Row[] = measured.rows;

function chartOf({ family, isStrict, title }: Question): Chart {
  const rows = ROWS.filter((row) => row.family === family).sort((a, b) => a.concepts - b.concepts);
  const bars = rows.flatMap((row): Bar[] => {
    const [share, interval] = isStrict ? [row.once, row.onceInterval] : [row.accuracy, row.interval];
    const colour = METHODS.find(({ name }) => name === row.method)?.colour;
    if (share === undefined || !interval || !colour) return [];
    const group = `${row.concepts} concept${row.concepts > 1 ? 's' : ''}${isUntrained(row) ? '*' : ''}`;
    return [{ group, name: row.method, colour, share, interval }];
  });
  return { key: `${family} ${isStrict ? 'strict' : 'lenient'}`, title, bars };
}

function conditionsOf(rows: Row[]): string {
  const settings = METHODS.flatMap(({ name }) => {
    const own = rows.filter(({ method }) => method === name);
    const list = (read: (row: Row) => number): string => [...new Set(own.map(read))].join(' or ');
    const steps = list((row) => row.steps ?? measured.settings.steps);
    return own.length > 0 ? [`${name} took ${steps} steps at guidance ${list((row) => row.guidance)}`] : [];
  });
  const chances = rows.flatMap(({ chance }) => chance ?? []);
  return [
    `Each bar is ${measured.tasks} tasks, with one picture for each; ${settings.join(', ')}.`,
    chances.length > 0
      ? `Of pictures drawn with no concept, at most ${percent(Math.max(...chances))} would count.`
      : '',
    rows.some(isUntrained) ? '*More than the network was ever told at once in training.' : '',
  ].join(' ');
}

export function results(controls: Controls): Figure {
  const titles = Object.fromEntries(Object.keys(VIEWS).map((name) => [name, name]));
  const view = controls.choice<keyof typeof VIEWS>('Concepts', titles, show);
  const [tables, key, how] = [element('div', { class: 'charts' }), new Key(), element('p', { class: 'how' })];
  let charts: Chart[] = [];
  controls.note(how, () => how.textContent);

  function show(): void {
    const { example, questions } = VIEWS[view.value];
    const rows = ROWS.filter((row) => questions.some(({ family }) => family === row.family));
    charts = questions.map(chartOf).filter(({ bars }) => bars.length > 0);
    tables.replaceChildren(...charts.map(chartTable));
    const methods = METHODS.filter(({ name }) => rows.some(({ method }) => method === name));
    key.show([...methods.map(({ words, colour }) => ({ words, swatch: { d: SQUARE, fill: colour } })), INTERVAL_ENTRY]);
    how.replaceChildren('Such as ', element('code', {}, example), `. ${conditionsOf(rows)}`);
  }

  show();
  const content = [controlRow(view), tables, key.root, how];
  return { panels: [], key, content, draw: (width) => chartsBlock(charts, width) };
}
