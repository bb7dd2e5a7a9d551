// What "Why this picture" says, for the page and for the exported figure.
import type { Model, Report } from '../../api/index.ts';
import { conceptsIn, conceptText, groupOf } from '../state/terms.ts';
import { type Moment, trace } from './trace.ts';

export const MOST_PAIRS = 6;

export interface Explanation {
  moments: Moment[];
  /** In the order of each moment's pushes. `strengths` are over the moments, from 0 to 1. */
  concepts: { name: string; title: string; verdict: string; strengths: number[] }[];
  /** Those that interfere most come first. */
  pairs: { first: string; second: string; cosines: number[] }[];
  /** The largest push on any pixel. */
  hardest: number;
}

const largest = (values: Float32Array | number[]): number => {
  let most = 0;
  for (const value of values) most = Math.max(most, Math.abs(value));
  return most;
};

export function signed(value: number, digits: number): string {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value < 0 ? '−' : '+') + size;
}

export const stepCaption = ({ step, sigma }: Moment, moments: Moment[]): string =>
  `Step ${step} of ${moments.at(-1)?.step ?? 0}, noise ${Number(sigma.toPrecision(2))}`;

export async function explain(model: Model, report: Report, signal: AbortSignal): Promise<Explanation> {
  const repelled = new Set(report.concepts);
  for (const { concept, isRepelled } of conceptsIn(groupOf(await model.parse(report.sampled)))) {
    if (!isRepelled) repelled.delete(conceptText(concept));
  }
  const { moments, lifts } = await trace(model, report, signal);
  const strongest = largest(moments.flatMap(({ strengths }) => strengths)) || 1;
  const concepts = report.concepts.map((name, at) => {
    const lift = lifts[at] ?? 0;
    return {
      name,
      title: repelled.has(name) ? `${name}, pushed away` : name,
      verdict: `Estimate: ${lift > 0 ? 'present' : 'absent'} (${signed(lift, 1)})`,
      strengths: moments.map(({ strengths }) => (strengths[at] ?? 0) / strongest),
    };
  });
  const pairs = report.concepts.flatMap((second, column) =>
    report.concepts
      .slice(0, column)
      .map((first, row) => ({ first, second, cosines: moments.map(({ cosines }) => cosines[row]?.[column] ?? 0) })),
  );
  pairs.sort((a, b) => largest(b.cosines) - largest(a.cosines));
  return { moments, concepts, pairs, hardest: largest(moments.flatMap(({ pushes }) => pushes.map(largest))) };
}
