// Judges the playground's examples against their captions, with `conjoin eval`, which reads pixels alone.
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { NATIVE, nativePicture, type Picture } from '../tests/browser/support/pictures.ts';
import type { Claim, Example } from '../www/playground/examples/example.ts';
import { attributeOf } from '../www/widget/attributes.ts';
import { ROOT } from './site/paths.ts';

/** Enough for the classifier that judges faces. */
const FACES = 2000;

const PANORAMA = 'runs from sand to snow';
const ADAPTED = 'shows its adapters';

/** A line of `verdicts.jsonl`. */
interface Judged {
  expression: string;
  seed: number;
  passes: boolean;
  byOutline?: boolean;
  concepts: boolean[];
  once?: boolean;
}

const fileOf = (model: string): string => join(ROOT, 'models', `${model}.safetensors`);

export const attributesOf = ({ settings = {} }: Example): Record<string, string | number> =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [attributeOf(name), value]));

const CHECKS: Record<Exclude<Claim, typeof PANORAMA>, (picture: Judged) => boolean> = {
  holds: ({ passes }) => passes,
  [ADAPTED]: ({ passes }) => passes,
  'holds once': ({ once }) => once === true,
  'one side holds': ({ passes, concepts }) => passes && concepts.filter(Boolean).length === 1,
  // Grain is no failure of composition.
  fails: ({ passes, byOutline = passes }) => !byOutline,
  'fails or has copies': ({ once }) => once === false,
};

const adaptersIn = ({ expression }: Example): string => expression.match(/(?<=@)\w+/g)?.join(' ') ?? '';

/** The picture that an example draws at a seed. */
export const pictureOf = (model: string, example: Example, seed: number): Picture =>
  nativePicture(example.expression, {
    ...attributesOf(example),
    seed,
    model: fileOf(model),
    with: adaptersIn(example),
  });

function runsFromSandToSnow({ width, height, data }: Picture): boolean {
  const groundAt = (x: number): { red: number; blue: number } => {
    const row = 4 * (height - 2) * width;
    const pixels = Array.from({ length: width / 4 }, (_, at) => row + 4 * (x * width + at));
    const mean = (channel: number): number =>
      pixels.reduce((sum, at) => sum + data.readUInt8(at + channel), 0) / pixels.length;
    return { red: mean(0), blue: mean(2) };
  };
  const [left, right] = [groundAt(0), groundAt(0.75)];
  return left.red > left.blue + 50 && right.blue > right.red && right.red > 170;
}

/** For each example, whether its picture bears out its claim, at each seed from 0 to below `seedsFor` it. */
export function judgeExamples(model: string, examples: Example[], seedsFor: (example: Example) => number): boolean[][] {
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'conjoin-'));
  const folder = scratch.path;
  const flagsOf = (example: Example): string[] =>
    example.claim === ADAPTED
      ? ['--adapters', `--concepts=${adaptersIn(example).split(' ').length}`]
      : Object.entries(attributesOf(example)).map(([name, value]) => `--${name}=${value}`);
  const common = ['eval', '--model', fileOf(model), '--out', join(folder, 'out')];
  const verdicts = new Map<Example, boolean[]>();
  if (model === 'faces') {
    const script = join(ROOT, 'scripts', 'faces-dataset.ts');
    execFileSync(process.execPath, [script, join(folder, 'faces'), String(FACES)], { cwd: ROOT });
    common.push('--images', join(folder, 'faces'));
  }
  // Examples with the same settings share a run, and so the classifier that it trains.
  for (const example of examples) {
    if (example.claim === PANORAMA) {
      verdicts.set(
        example,
        Array.from({ length: seedsFor(example) }, (_, seed) => runsFromSandToSnow(pictureOf(model, example, seed))),
      );
    }
    if (verdicts.has(example)) continue;
    const alike = examples.filter((other) => flagsOf(other).join() === flagsOf(example).join());
    const tasks = `--tasks=${Math.max(...alike.map(seedsFor))}`;
    const expressions = alike.flatMap(({ expression, claim }) =>
      claim === ADAPTED ? [] : `--expression=${expression}`,
    );
    execFileSync(NATIVE, [...common, ...flagsOf(example), tasks, ...expressions], {
      stdio: 'pipe',
      encoding: 'utf8',
    });
    const lines = readFileSync(join(folder, 'out', 'verdicts.jsonl'), 'utf8')
      .trim()
      .split('\n');
    const pictures = lines.map((line) => JSON.parse(line) as Judged).sort((a, b) => a.seed - b.seed);
    for (const judged of alike) {
      if (judged.claim === PANORAMA) continue;
      verdicts.set(
        judged,
        pictures.filter(({ expression }) => expression === judged.expression).map(CHECKS[judged.claim]),
      );
    }
  }
  return examples.map((example) => verdicts.get(example) ?? []);
}
