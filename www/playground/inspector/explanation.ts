// What "Why this picture" says, for the page and for the exported figure.
import type { ExpressionNode, Model, Report, Verdict } from '../../api/index.ts';
import { type Moment, trace } from './trace.ts';
import { spotlight } from './words.ts';

export const MOST_PAIRS = 6;

/** A verdict in words. A failure is a wanted concept that fails, or an unwanted one that holds. */
export interface Finding {
  concept: string;
  text: string;
  standing: 'fine' | 'unsure' | 'failure';
}

export interface Explanation {
  /** Of the concepts as they were typed. */
  findings: Finding[];
  moments: Moment[];
  /** In the order of each moment's pushes. `strengths` are over the moments, from 0 to 1. */
  concepts: { name: string; title: string; finding?: Finding; strengths: number[] }[];
  /** Those that interfere most come first. */
  pairs: { first: string; second: string; cosines: number[] }[];
  /** For each word that names something, the finished picture with that word's attention on it. */
  spotlights: { word: string; concept: string; image: OffscreenCanvas }[];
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

function findingOf({ concept, outcome, probability, lift, wanted }: Verdict): Finding {
  const measure = probability === undefined ? signed(lift, 1) : `${Math.round(100 * probability)}%`;
  if (outcome === 'unsure') return { concept, standing: 'unsure', text: `? unsure (${measure})` };
  if (wanted === undefined) return { concept, standing: 'fine', text: `${outcome} (${measure})` };
  const isFailure = wanted !== (outcome === 'holds');
  const remark = wanted ? '' : isFailure ? ', though ruled out' : ', as asked';
  return {
    concept,
    standing: isFailure ? 'failure' : 'fine',
    text: `${isFailure ? '✗' : '✓'} ${outcome}${remark} (${measure})`,
  };
}

/** The concepts that the picture is pushed towards. */
function wantedIn(node: ExpressionNode): string[] {
  if (node.type === 'concept') return node.repelled ? [] : [node.text];
  return 'terms' in node ? node.terms.flatMap(wantedIn) : wantedIn(node.term);
}

export async function explain(model: Model, report: Report, signal: AbortSignal): Promise<Explanation> {
  const wanted = wantedIn(await model.parse(report.sampled));
  const { moments, verdicts, words } = await trace(model, report, signal);
  const strongest = largest(moments.flatMap(({ strengths }) => strengths)) || 1;
  const concepts = report.concepts.map((name, at) => ({
    name,
    title: wanted.includes(name) ? name : `${name}, pushed away`,
    finding: verdicts.sampled.map(findingOf)[at],
    strengths: moments.map(({ strengths }) => (strengths[at] ?? 0) / strongest),
  }));
  const pairs = report.concepts.flatMap((second, column) =>
    report.concepts
      .slice(0, column)
      .map((first, row) => ({ first, second, cosines: moments.map(({ cosines }) => cosines[row]?.[column] ?? 0) })),
  );
  pairs.sort((a, b) => largest(b.cosines) - largest(a.cosines));
  const picture = moments.at(-1)?.guess;
  return {
    spotlights: picture
      ? words.map((map) => ({ word: map.word, concept: map.concept, image: spotlight(picture, map) }))
      : [],
    findings: verdicts.typed.map(findingOf),
    moments,
    concepts,
    pairs,
    hardest: largest(moments.flatMap(({ pushes }) => pushes.map(largest))),
  };
}
