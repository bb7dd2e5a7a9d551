import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from '../../scripts/site/paths.ts';
import { SCRIPT } from '../../tests/browser/support/widgets.ts';
import { median, milliseconds } from '../../www/bench/figures.ts';
import { expressionOf } from '../../www/bench/workload.ts';
import { atLeast, atMost, type Findings, times } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Wait } from '../page/waits.ts';
import type { Stage } from '../stage.ts';

const DRAFT_STEPS = 3;
const SEEDS = 12;
const PANORAMA_WIDTH = 1024;
/** Rounds that are not timed, while wasm is optimised and the second worker starts. */
const WARM_UPS = 2;

export async function waits(stage: Stage, { rounds = 7 }: Options): Promise<Findings> {
  const earlier = readFileSync(join(ROOT, 'tests', 'fixtures', 'version-1', 'scenes.safetensors'));
  const now = { model: 'scenes', expression: expressionOf(3) };
  const contest = { ...now, options: { bestOf: SEEDS } };
  const panorama = {
    model: 'storybook',
    expression: 'a castle AND a cow AND a pine',
    options: { width: PANORAMA_WIDTH },
  };
  const jobs: [string, Wait][] = [
    ["The first release's model, 64 px", { ...now, model: stage.site.file('/version-1.safetensors', earlier) }],
    ['`scenes`', now],
    [`\`scenes\`, a draft of ${DRAFT_STEPS} steps`, { ...now, options: { steps: DRAFT_STEPS } }],
    [`\`scenes\`, ${SEEDS} seeds, one at a time`, { ...now, pictures: [SEEDS, 1] }],
    [`\`scenes\`, ${SEEDS} seeds, two at a time`, { ...now, pictures: [SEEDS, 2] }],
    [`\`scenes\`, best of ${SEEDS}, on one core`, { ...contest, cores: 1 }],
    [`\`scenes\`, best of ${SEEDS}, on two`, { ...contest, cores: 2 }],
    [`\`storybook\`, three sentences, ${PANORAMA_WIDTH} px wide, on one core`, { ...panorama, cores: 1 }],
    [`\`storybook\`, the same, on two`, { ...panorama, cores: 2 }],
  ];
  const timings = jobs.map((): number[] => []);
  await stage.visit(SCRIPT, async (page) => {
    for (let round = 0; round < WARM_UPS + rounds; round++) {
      for (const [index, [, job]] of jobs.entries())
        timings[index]?.push(await page.evaluate((it) => bench.timeWait(it), job));
    }
  });
  const medians = timings.map((all) => median(all.slice(WARM_UPS)));
  const [before = NaN, finished = NaN, draft = NaN, ...pairs] = medians;
  const gain = (pair: number): number[] => [(pairs[2 * pair] ?? NaN) / (pairs[2 * pair + 1] ?? NaN)];
  return {
    title: 'Finished pictures: CPU',
    method: `Three placed objects, or sentences, with each model's defaults, all on today's engine. The median of ${rounds} interleaved rounds.`,
    head: ['Pictures', 'Time'],
    rows: jobs.map(([name], index) => [name, milliseconds(medians[index] ?? NaN)]),
    targets: [
      atMost("A finished picture, against the first release's model", 0.8, [finished / before], times),
      atMost('A draft, against the same', 0.35, [draft / before], times),
      atLeast(`${SEEDS} seeds on two workers, against one`, 1.7, gain(0), times),
      atLeast(`Best of ${SEEDS}, the same`, 1.7, gain(1), times),
      atLeast('A panorama, the same', 1.7, gain(2), times),
    ],
  };
}
