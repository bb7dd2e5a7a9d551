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
/** Rounds that are not timed, while wasm is optimised and the second worker starts. */
const WARM_UPS = 2;

export async function waits(stage: Stage, { rounds = 7 }: Options): Promise<Findings> {
  const earlier = readFileSync(join(ROOT, 'tests', 'fixtures', 'version-1', 'scenes.safetensors'));
  const now = { model: 'scenes', expression: expressionOf(3) };
  const jobs: [string, Wait][] = [
    ["The first release's model, 64 px", { ...now, model: stage.site.file('/version-1.safetensors', earlier) }],
    ['`scenes`', now],
    [`\`scenes\`, a draft of ${DRAFT_STEPS} steps`, { ...now, options: { steps: DRAFT_STEPS } }],
    [`\`scenes\`, ${SEEDS} seeds, one at a time`, { ...now, pictures: [SEEDS, 1] }],
    [`\`scenes\`, ${SEEDS} seeds, two at a time`, { ...now, pictures: [SEEDS, 2] }],
  ];
  const timings = jobs.map((): number[] => []);
  await stage.visit(SCRIPT, async (page) => {
    for (let round = 0; round < WARM_UPS + rounds; round++) {
      for (const [index, [, job]] of jobs.entries())
        timings[index]?.push(await page.evaluate((it) => bench.timeWait(it), job));
    }
  });
  const medians = timings.map((all) => median(all.slice(WARM_UPS)));
  const [before = NaN, finished = NaN, draft = NaN, inTurn = NaN, together = NaN] = medians;
  return {
    title: 'Finished pictures: CPU',
    method: `Three placed objects with each model's defaults, both on today's engine. The median of ${rounds} interleaved rounds.`,
    head: ['Pictures', 'Time'],
    rows: jobs.map(([name], index) => [name, milliseconds(medians[index] ?? NaN)]),
    targets: [
      atMost("A finished picture, against the first release's model", 0.8, [finished / before], times),
      atMost('A draft, against the same', 0.35, [draft / before], times),
      atLeast(`${SEEDS} seeds on two workers, against one`, 1.7, [inTurn / together], times),
    ],
  };
}
