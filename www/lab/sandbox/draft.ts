// A mixture as it was typed, whether or not the engine will take it, and its way to and from a file.
import { and, label } from '../../api/expressions.ts';
import { type Component, fileOf, withMixture } from '../mixtures.ts';

/** Far more than the most components that a mixture may have will fill. */
const MAX_FILE_BYTES = 1_000_000;

export const NUMBERS = ['x', 'y', 'std', 'weight'] as const;
export const FIELDS = [...NUMBERS, 'labels'] as const;
export type Row = Readonly<Record<(typeof FIELDS)[number], string>>;

export interface Draft {
  readonly rows: readonly Row[];
  readonly expression: string;
}

/** Commas part the labels, so a label that holds one stands in quotes. */
const LABEL = /\s*("(?:[^"\\]|\\["\\])*")\s*(?=,|$)|[^,]+/g;

const writeLabels = (labels: string[]): string =>
  labels.map((name) => (/[,"]/.test(name) ? label(name) : name).replace(/\s+/g, ' ')).join(', ');

const readLabels = (text: string): string[] =>
  [...text.matchAll(LABEL)].flatMap(([bare, quoted]) => {
    const name = (quoted?.slice(1, -1).replace(/\\(.)/g, '$1') ?? bare).trim();
    return name === '' ? [] : [name];
  });

export function rowOf({ mean: [x, y], std, weight, labels }: Component): Row {
  return { x: `${x}`, y: `${y}`, std: `${std}`, weight: `${weight}`, labels: writeLabels(labels) };
}

/** A field that holds no number is `NaN`. */
export function componentOf({ x, y, std, weight, labels }: Row): Component {
  const mean: Component['mean'] = [parseFloat(x), parseFloat(y)];
  return { mean, std: parseFloat(std), weight: parseFloat(weight), labels: readLabels(labels) };
}

/** Says which field is not a number, if one is not. The engine checks the rest. */
export function faultOf({ rows }: Draft): Error | undefined {
  for (const [index, row] of rows.entries()) {
    const field = NUMBERS.find((name) => !Number.isFinite(parseFloat(row[name])));
    if (field) return new Error(`${field} of cluster ${index + 1} must be a number`);
  }
  return undefined;
}

/** The engine reads the file first, so whatever is saved will open. */
export async function writeDraft(draft: Draft): Promise<Blob> {
  const fault = faultOf(draft);
  if (fault) throw fault;
  const text = fileOf(draft.rows.map(componentOf), draft.expression);
  return withMixture(text, {}, () => Promise.resolve(new Blob([text], { type: 'application/json' })));
}

/** A file with no expression gets the AND of its first two labels. */
export async function readDraft(file: File): Promise<Draft> {
  if (file.size > MAX_FILE_BYTES) throw new Error('it is over 1 MB, which no mixture file is');
  const text = await file.text();
  if (text.includes('\ufffd')) throw new Error('it is not UTF-8 text; save it as UTF-8');
  return withMixture(text, {}, async (mixture) => {
    const { components, expression } = JSON.parse(text) as {
      components: (Omit<Component, 'labels'> & Partial<Component>)[];
      expression?: unknown;
    };
    const rows = components.map((component) => rowOf({ labels: [], ...component }));
    if (typeof expression === 'string') return { rows, expression };
    const { vocabulary } = mixture.info;
    const labels = vocabulary.kind === 'labels' ? vocabulary.labels : [];
    return { rows, expression: (await mixture.parse(and(...labels.slice(0, 2).map(label)))).text };
  });
}
