import measured from '../../../docs/results/scenes/results.json';
import { element } from '../../widget/dom.ts';
import { type Bar, type Chart, chartsBlock, chartTable, INTERVAL_ENTRY, percent } from '../charts.ts';
import { controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { Key, SQUARE } from '../key.ts';
import { COLOURS } from '../svg.ts';

/** What this figure reads of a `Row` in src/evaluation/results.rs. Shares run from 0 to 1. */
interface Row {
  family: string;
  concepts: number;
  method: string;
  guidance: number;
  accuracy: number;
  interval: number[];
  chance?: number | null;
  once?: number | null;
  onceInterval?: number[] | null;
}

const FAMILIES = {
  relations: { title: 'Relations', example: 'red cube left of blue sphere' },
  positions: { title: 'Positions', example: 'object at (0.3, 0.6)' },
  placed: { title: 'Named positions', example: 'red cube at (0.3, 0.6)' },
  unplaced: { title: 'Names alone', example: 'red cube' },
};
type Family = keyof typeof FAMILIES;

const METHODS = [
  { name: 'sum', colour: '#8fadf7', words: 'sum: one push for each concept' },
  { name: 'joint', colour: COLOURS.green, words: 'joint: one push for them all' },
  { name: 'grounded', colour: '#f5b571', words: 'grounded: laid out by a search, not learned' },
];

const JUDGES = [
  { key: 'lenient', title: 'Copies allowed', read: (row: Row) => [row.accuracy, row.interval] as const },
  { key: 'strict', title: 'Each named object once', read: (row: Row) => [row.once, row.onceInterval] as const },
];

function chartsOf(rows: Row[]): Chart[] {
  const charts = JUDGES.map(({ key, title, read }) => {
    const bars = METHODS.flatMap(({ name, colour }) =>
      rows.flatMap((row): (Bar & { concepts: number })[] => {
        const [{ concepts, method }, [share, interval]] = [row, read(row)];
        if (method !== name || typeof share !== 'number' || !interval) return [];
        return [{ concepts, group: `${concepts} concept${concepts > 1 ? 's' : ''}`, name, colour, share, interval }];
      }),
    );
    return { key, title, bars: bars.sort((a, b) => a.concepts - b.concepts) };
  });
  return charts.filter(({ bars }) => bars.length > 0);
}

export function results(controls: Controls): Figure {
  const all: Row[] = measured.rows;
  const offered = Object.entries(FAMILIES).filter(([name]) => all.some(({ family }) => family === name));
  const titles = Object.fromEntries(offered.map(([name, { title }]) => [name, title]));
  const family = controls.choice<Family>('Concepts', titles, show);
  const [tables, key, how] = [element('div', { class: 'charts' }), new Key(), element('p', { class: 'how' })];
  let charts: Chart[] = [];
  controls.add({
    root: how,
    value: undefined,
    get condition() {
      return how.textContent;
    },
  });

  function show(): void {
    const rows = all.filter((row) => row.family === family.value);
    const methods = METHODS.filter(({ name }) => rows.some(({ method }) => method === name));
    charts = chartsOf(rows);
    tables.replaceChildren(...charts.map(chartTable));
    key.show([...methods.map(({ words, colour }) => ({ words, swatch: { d: SQUARE, fill: colour } })), INTERVAL_ENTRY]);
    const guidances = methods.map(({ name }) => {
      const used = new Set(rows.filter(({ method }) => method === name).map(({ guidance }) => guidance));
      return `${[...used].join(' or ')} for ${name}`;
    });
    const chances = rows.flatMap(({ chance }) => chance ?? []);
    how.replaceChildren(
      'Such as ',
      element('code', {}, FAMILIES[family.value].example),
      `. Each bar is ${measured.tasks} tasks, with one picture of ${measured.settings.steps} steps for each. `,
      `The guidance is ${guidances.join(', ')}.`,
      chances.length > 0
        ? ` Of pictures drawn with no concept, at most ${percent(Math.max(...chances))} would count.`
        : '',
    );
  }

  show();
  const content = [controlRow(family), tables, key.root, how];
  return { panels: [], key, content, draw: (width) => chartsBlock(charts, width) };
}
