// The files that the page can export. Each is sampled afresh, so none depends on what is on the screen.
import type { PictureOptions, Report } from '../../api/types.ts';
import { Animation } from '../../saving/animation.ts';
import { blankCanvas, type Drawable, scaled } from '../../saving/canvas.ts';
import { type Cell, drawSheet } from '../../saving/sheet.ts';
import { describeSettings } from '../describe.ts';
import { sidesOf } from '../inspector/compare.ts';
import { explain, MOST_PAIRS, signed, stepCaption } from '../inspector/explanation.ts';
import { heatMap } from '../inspector/heat.ts';
import { finished, inLanes } from '../inspector/print.ts';
import { release } from '../inspector/trace.ts';
import { finishedPicture, sampler } from '../picture/picture.ts';
import type { Snapshot } from '../state/snapshot.ts';
import { withRecipeOf } from './recipe.ts';

export interface Order {
  snapshot: Snapshot;
  scale: number;
  isSharp: boolean;
  /** Those of "More seeds". */
  seeds: number[];
  /** How far along the scrubber of "Why this picture" is, from 0 to 1. */
  progress: number;
  signal: AbortSignal;
}

const MOST_FRAMES = 40;
const ANIMATION_MS = 2400;
const LAST_FRAME_MS = 2000;

/** Four square pictures make a row, and fewer wide ones. */
const columnsFor = ({ width, height }: Drawable): number => Math.max(1, Math.round((4 * height) / width));

function sheet({ state, open }: Snapshot, cells: Cell[], conditions: string): Promise<Blob> {
  return drawSheet({
    title: state.expression || 'No concept',
    cells,
    columns: cells[0] ? columnsFor(cells[0].image) : 1,
    footnote: `${conditions}. Drawn by Conjoin’s ${open.name} model (${open.weights}).`,
  }).convertToBlob();
}

async function print(
  { snapshot, scale, isSharp, signal }: Order,
  options: PictureOptions,
): Promise<[Drawable, Report]> {
  const { image, report } = await finished(snapshot, { ...options, signal });
  try {
    return [scaled(image, scale, isSharp), report];
  } finally {
    image.close();
  }
}

async function picture({ scale, isSharp, signal }: Order): Promise<Blob> {
  await finishedPicture(signal);
  const original = await sampler.toBlob();
  if (scale === 1) return original;
  return withRecipeOf(original, await scaled(await createImageBitmap(original), scale, isSharp).convertToBlob());
}

async function seeds(order: Order): Promise<Blob> {
  const conditions = new Set<string>();
  const cells = await inLanes(order.snapshot.open.model.parallel, order.seeds, async (seed) => {
    const [image, { settings }] = await print(order, { seed });
    conditions.add(describeSettings(settings));
    return { image, caption: `Seed ${seed}` };
  });
  return sheet(order.snapshot, cells, `Consecutive seeds, with none left out. ${[...conditions].join('. ')}`);
}

async function sides(order: Order): Promise<Blob> {
  const cells: Cell[] = [];
  for (const { title, settings } of sidesOf(order.snapshot)) {
    const [image, report] = await print(order, settings);
    cells.push({ image, caption: `${title}\n${describeSettings(report.settings)}` });
  }
  return sheet(order.snapshot, cells, `Seed ${order.snapshot.state.seed}`);
}

/** Of a best-of, it follows the winner. */
async function denoising({ snapshot, scale, isSharp, signal }: Order): Promise<Blob> {
  const { expression, settings, chosenSeed } = await finishedPicture(signal);
  const stepsPerFrame = Math.ceil(settings.steps / MOST_FRAMES);
  const options = { ...settings, bestOf: 1, seed: chosenSeed, stepsPerFrame, signal };
  const sampling = snapshot.open.model.sample(expression, options);
  const animation = new Animation();
  try {
    for await (const { image, step, steps } of sampling) {
      animation.add(
        scaled(image, scale, isSharp),
        step === steps ? LAST_FRAME_MS : (ANIMATION_MS * stepsPerFrame) / steps,
      );
      image.close();
    }
  } finally {
    sampling.dispose();
  }
  return animation.finish();
}

/** Values from −1 to 1 over the steps, with a line at one of them. */
function curve(values: number[], marked: number, width: number): Drawable {
  const pen = blankCanvas(width, width / 3);
  const { height } = pen.canvas;
  const across = (index: number): number => (width * index) / Math.max(1, values.length - 1);
  pen.fillStyle = '#f0eee9';
  pen.fillRect(0, 0, width, height);
  pen.moveTo(0, height / 2);
  values.forEach((value, index) => pen.lineTo(across(index), (height * (1 - value)) / 2));
  pen.lineTo(width, height / 2);
  pen.fillStyle = '#7f99df';
  pen.fill();
  pen.fillStyle = '#1d1f24';
  pen.fillRect(0, height / 2, width, 1);
  pen.fillRect(Math.min(width - 1, across(marked)), 0, 1, height);
  return pen.canvas;
}

async function why({ snapshot, scale, isSharp, progress, signal }: Order): Promise<Blob> {
  const report = await finishedPicture(signal);
  const { findings, spotlights, moments, concepts, pairs, hardest } = await explain(
    snapshot.open.model,
    report,
    signal,
  );
  try {
    const index = Math.round(progress * (moments.length - 1));
    const [moment, last] = [moments[index], moments.at(-1)];
    if (!moment || !last) throw new Error('the picture took no steps');
    const enlarged = async (image: ImageData): Promise<Drawable> =>
      scaled(await createImageBitmap(image), scale, isSharp);
    const cells: Cell[] = [
      {
        image: scaled(last.guess, scale, isSharp),
        caption: ['The finished picture', ...findings.map(({ concept, text }) => `${concept}: ${text}`)].join('\n'),
      },
      { image: scaled(moment.guess, scale, isSharp), caption: `The guess so far\n${stepCaption(moment, moments)}` },
    ];
    for (const [at, push] of moment.pushes.entries()) {
      const caption = `The push of ${concepts[at]?.title ?? ''}\n${concepts[at]?.finding?.text ?? ''}`;
      cells.push({ image: await enlarged(heatMap(push, moment.guess.width, hardest)), caption });
    }
    for (const { word, concept, image } of spotlights) {
      cells.push({ image: scaled(image, scale, isSharp), caption: `Where “${word}” looks, in “${concept}”` });
    }
    for (const { first, second, cosines } of pairs.slice(0, MOST_PAIRS)) {
      const caption = `Interference of ${first} with ${second}: cosine ${signed(cosines[index] ?? 0, 2)}`;
      cells.push({ image: curve(cosines, index, scale * last.guess.width), caption });
    }
    return await sheet(
      snapshot,
      cells,
      `Brighter is a harder push. Seed ${report.seed}. ${describeSettings(report.settings)}`,
    );
  } finally {
    release(moments);
  }
}

export const FIGURES = {
  picture: { ending: '.png', make: picture },
  seeds: { ending: '-seeds.png', make: seeds },
  denoising: { ending: '.gif', make: denoising },
  why: { ending: '-why.png', make: why },
  sides: { ending: '-compared.png', make: sides },
};
