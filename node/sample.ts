// `conjoin sample`
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { loadModel, type Model, type PictureOptions, readRecipe, type Report } from '../www/api/index.ts';
import { anyEngine } from '../www/engine/engine.ts';
import { readValue } from '../www/widget/attributes.ts';
import { type Command, requestOf, SAMPLING_FLAGS, SAMPLING_USAGE, writeWhole } from './command.ts';
import { CLASS_FLAGS, CLASS_USAGE, companionSources, sourceOf } from './sources.ts';

const MOST_PICTURES = 10_000;

interface Drawn {
  report: Report;
  pixels: ImageData;
  png: Uint8Array;
}

async function draw(model: Model, expression: string, options: PictureOptions): Promise<Drawn> {
  const sampling = model.sample(expression, options);
  try {
    const { report, image } = await sampling.finish();
    const png = new Uint8Array(await (await sampling.png()).arrayBuffer());
    return { report, pixels: image as unknown as ImageData, png };
  } finally {
    sampling.dispose();
  }
}

function isFolder(out: string): boolean {
  const found = statSync(out, { throwIfNoEntry: false });
  if (found?.isDirectory() || /[/\\]$/.test(out)) return true;
  if (/\.png$/i.test(out)) return false;
  if (found || /\.[a-z]+$/i.test(out)) {
    throw new Error(`pictures are written as PNG: end --out ${out} in .png, or in / for a folder`);
  }
  return true;
}

/** Only a picture that Conjoin sampled, and can sample again, may be replaced. */
async function requireReplaceable(path: string): Promise<void> {
  if (!existsSync(path)) return;
  await readRecipe(readFileSync(path)).catch(() => {
    throw new Error(`${path} was not written by Conjoin, and would be lost: move it, or choose another --out`);
  });
}

export const sample: Command = {
  usage: `Draw pictures of an expression

Usage: conjoin sample EXPRESSION --out FILE.png|DIR [OPTIONS]

Options:
  --model NAME|FILE|DIR|URL   [default: scenes]
  --count N      Pictures of consecutive seeds: a sheet, or in a folder one file each [default: 1]
${CLASS_USAGE}
${SAMPLING_USAGE}`,
  flags: ['count', ...CLASS_FLAGS, ...SAMPLING_FLAGS],
  list: 'with',
  takesExpression: true,

  async run({ expression, out, flags, list }) {
    const { model: source = 'scenes', options } = requestOf(flags);
    const count = (readValue('count', flags.count ?? null, 'whole') ?? 1) as number;
    if (count < 1 || count > MOST_PICTURES) throw new Error(`count must be from 1 to ${MOST_PICTURES}, not ${count}`);
    const seeds = Array.from({ length: count }, (_, index) => (options.seed ?? 0) + index);
    const fileOf = isFolder(out) ? (seed: number) => join(out, `${String(seed).padStart(4, '0')}.png`) : undefined;
    for (const path of fileOf ? seeds.map(fileOf) : [out]) await requireReplaceable(path);

    const model = await loadModel(sourceOf(source, flags), { with: companionSources(list) });
    const [kept, queue] = [[] as Drawn[], seeds.entries()];
    const work = async (): Promise<void> => {
      for (const [index, seed] of queue) {
        const drawn = await draw(model, expression, { ...options, seed });
        if (fileOf) writeWhole(fileOf(seed), drawn.png);
        if (index === 0 || !fileOf) kept[index] = drawn;
      }
    };
    await Promise.all(Array.from({ length: model.parallel }, work)).finally(() => model.dispose());

    const [{ report, pixels, png }] = kept as [Drawn];
    if (!fileOf) {
      const rgba = Buffer.concat(kept.map(({ pixels: { data } }) => new Uint8Array(data.buffer)));
      const engine = anyEngine(new AbortController().signal);
      writeWhole(out, await engine.call('sheet', [rgba, pixels.width, pixels.height, png]));
    }
    const [noun, { method }] = [count === 1 ? 'picture' : 'pictures', report.settings];
    console.error(`wrote ${count} ${noun} to ${out}: method ${method}, ${report.passes} passes a picture`);
    for (const note of report.notes) console.error(`note: ${note}`);
  },
};
