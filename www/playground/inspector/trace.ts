// Samples the finished picture again, and keeps what each concept did on the way.
import type { Model, Readout, Report, Verdict, WordMap } from '../../api/index.ts';

/** A long run is kept at about this many of its steps. */
const MOST_MOMENTS = 50;

export interface Moment extends Omit<Readout, 'terms'> {
  step: number;
  /** The model's guess at the finished picture. */
  guess: ImageBitmap;
  /** For each concept, the length of its term at each pixel. */
  pushes: Float32Array[];
}

export interface Trace {
  moments: Moment[];
  /** Of the concepts as they were typed, and of those that pushed. */
  verdicts: Record<'typed' | 'sampled', Verdict[]>;
  words: WordMap[];
}

const perPixel = (term: Float32Array): Float32Array =>
  new Float32Array(term.length / 3).map((_, pixel) => Math.hypot(...term.subarray(3 * pixel, 3 * pixel + 3)));

export function release(moments: Moment[]): void {
  for (const { guess } of moments) guess.close();
}

/** This is a run of its own because read-outs would slow the large picture down. Of a best-of, it follows the winner. */
export async function trace(model: Model, report: Report, signal: AbortSignal): Promise<Trace> {
  const sampling = model.sample(report.expression, {
    ...report.settings,
    bestOf: 1,
    seed: report.chosenSeed,
    preview: 'guess',
    readouts: true,
    stepsPerFrame: Math.ceil(report.settings.steps / MOST_MOMENTS),
    signal,
  });
  const moments: Moment[] = [];
  try {
    for await (const { step, image, readout } of sampling) {
      if (!readout) continue;
      const { terms, ...rest } = readout;
      moments.push({ ...rest, step, guess: image, pushes: terms.map(perPixel) });
    }
    const typed = await sampling.verdicts();
    const sampled = report.sampled === report.expression ? typed : await sampling.verdicts('sampled');
    return { moments, verdicts: { typed, sampled }, words: await sampling.attention() };
  } catch (error) {
    release(moments);
    throw error;
  } finally {
    sampling.dispose();
  }
}
