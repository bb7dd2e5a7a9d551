// Judges the playground's examples against their captions, with `conjoin eval`, which reads pixels alone.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { NATIVE } from '../tests/browser/support/pictures.ts';
import type { Claim, Example } from '../www/playground/examples/example.ts';
import { attributeOf } from '../www/widget/attributes.ts';
import { ROOT } from './site/paths.ts';

/** Enough for the classifier that judges faces. */
const FACES = 2000;

/** A line of `verdicts.jsonl`. */
interface Judged {
  expression: string;
  seed: number;
  passes: boolean;
  concepts: boolean[];
  once?: boolean;
}

const CHECKS: Record<Claim, (picture: Judged) => boolean> = {
  holds: ({ passes }) => passes,
  'holds once': ({ once }) => once === true,
  'one side holds': ({ passes, concepts }) => passes && concepts.filter(Boolean).length === 1,
  fails: ({ passes }) => !passes,
  'fails or has copies': ({ once }) => once === false,
};

/** For each example, whether its picture bears out its claim, at each seed from 0 to below `seedsFor` it. */
export function judgeExamples(model: string, examples: Example[], seedsFor: (example: Example) => number): boolean[][] {
  const folder = mkdtempSync(join(tmpdir(), 'conjoin-'));
  const flagsOf = ({ settings = {} }: Example): string[] =>
    Object.entries(settings).map(([name, value]) => `--${attributeOf(name)}=${value}`);
  const common = ['eval', '--model', join(ROOT, 'models', `${model}.safetensors`), '--out', join(folder, 'out')];
  const verdicts = new Map<Example, boolean[]>();
  try {
    if (model === 'faces') {
      const script = join(ROOT, 'scripts', 'faces-dataset.ts');
      execFileSync(process.execPath, ['--import', 'tsx', script, join(folder, 'faces'), String(FACES)], { cwd: ROOT });
      common.push('--images', join(folder, 'faces'));
    }
    // Examples with the same settings share a run, and so the classifier that it trains.
    for (const example of examples) {
      if (verdicts.has(example)) continue;
      const alike = examples.filter((other) => flagsOf(other).join() === flagsOf(example).join());
      const tasks = `--tasks=${Math.max(...alike.map(seedsFor))}`;
      const expressions = alike.map(({ expression }) => `--expression=${expression}`);
      execFileSync(NATIVE, [...common, ...flagsOf(example), tasks, ...expressions], { stdio: 'pipe', encoding: 'utf8' });
      const lines = readFileSync(join(folder, 'out', 'verdicts.jsonl'), 'utf8')
        .trim()
        .split('\n');
      const pictures = lines.map((line) => JSON.parse(line) as Judged).sort((a, b) => a.seed - b.seed);
      for (const judged of alike) {
        verdicts.set(
          judged,
          pictures.filter(({ expression }) => expression === judged.expression).map(CHECKS[judged.claim]),
        );
      }
    }
    return examples.map((example) => verdicts.get(example) ?? []);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
