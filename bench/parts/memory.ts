import { SCRIPT, widgetTag } from '../../tests/browser/support/widgets.ts';
import { atMost, type Findings, megabytes, PEER } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Stage } from '../stage.ts';

const STEPS = 2;
const ISOLATED = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function conjoinMemory(stage: Stage): Promise<[early: number, late: number]> {
  const widget = widgetTag({ backend: 'cpu', method: 'sum', steps: STEPS });
  return stage.visit(
    SCRIPT + widget,
    async (page) => {
      const after = async (...pictures: [from: number, to: number]): Promise<number> => {
        await page.evaluate((range) => bench.samplePictures(...range), pictures);
        return page.evaluate(() => bench.memoryInUse());
      };
      return [await after(0, 100), await after(100, 1000)];
    },
    ISOLATED,
  );
}

function peerMemory(stage: Stage, { peers }: Options): Promise<number> {
  const job = { setup: peers.cpu, card: stage.model.card, concepts: 8, steps: STEPS };
  stage.graph(job.concepts, job.setup.layout);
  return stage.visit(
    '',
    async (page) => {
      await page.evaluate((it) => bench.peerFirstPicture(it.setup, it.card, it), job);
      return page.evaluate(() => bench.memoryInUse());
    },
    ISOLATED,
  );
}

export async function memoryUse(stage: Stage, options: Options): Promise<Findings> {
  const [early, late] = await conjoinMemory(stage);
  return {
    title: 'Memory: CPU',
    method:
      "What `performance.measureUserAgentSpecificMemory()` finds. It is less than the worker's wasm memory alone, so " +
      `it misses that. A widget samples ${STEPS} steps a picture, each of a new expression of 2 to 11 concepts.`,
    head: ['Conjoin, 100 pictures', 'Conjoin, 1,000 pictures', `${PEER}, one picture of 8 concepts`],
    rows: [[early, late, await peerMemory(stage, options)].map(megabytes)],
    targets: [
      atMost('Memory: change from 100 pictures to 1,000', 0.05, [Math.abs(late / early - 1)], percent),
      atMost('Memory after 1,000 pictures', 150e6, [late], megabytes),
    ],
  };
}
