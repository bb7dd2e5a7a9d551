import { finished, SCRIPT, widgetTag } from '../../tests/browser/support/widgets.ts';
import { watchWasmMemory } from '../../tests/browser/support/workers.ts';
import { atMost, type Findings, megabytes, PEER } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Stage } from '../stage.ts';
import { IMPORTED } from '../subjects.ts';

const STEPS = 2;
const ISOLATED = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

interface Use {
  metered: number;
  wasm: number;
}

const total = ({ metered, wasm }: Use): number => metered + wasm;

async function conjoinMemory(stage: Stage): Promise<[early: Use, late: Use]> {
  const page = await stage.browser.newPage();
  const wasmMemory = await watchWasmMemory(page);
  await stage.load(page, SCRIPT + widgetTag({ backend: 'cpu', method: 'sum', steps: STEPS }), ISOLATED);
  const after = async (...pictures: [from: number, to: number]): Promise<Use> => {
    await page.evaluate((range) => bench.samplePictures(...range), pictures);
    return { metered: await page.evaluate(() => bench.memoryInUse()), wasm: await wasmMemory() };
  };
  try {
    return [await after(0, 100), await after(100, 1000)];
  } finally {
    await page.close();
  }
}

/** Two lines of HTML, after their first picture. */
async function importedMemory(stage: Stage): Promise<Use> {
  const page = await stage.browser.newPage();
  const wasmMemory = await watchWasmMemory(page);
  const model = `/models/${stage.subject(IMPORTED).name}.safetensors`;
  try {
    await stage.load(page, SCRIPT + widgetTag({ backend: 'cpu', model, steps: STEPS }), ISOLATED);
    await finished(page.locator('conjoin-sampler'));
    return { metered: await page.evaluate(() => bench.memoryInUse()), wasm: await wasmMemory() };
  } finally {
    await page.close();
  }
}

function peerMemory(stage: Stage, { peers }: Options): Promise<number> {
  const job = { setup: peers.cpu, card: stage.subject().card, concepts: 8, steps: STEPS };
  stage.subject().graph(job.concepts, job.setup);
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
  const imported = options.models.includes(IMPORTED) ? [await importedMemory(stage)] : [];
  const row = (name: string, use: Use): string[] => [name, ...[use.metered, use.wasm, total(use)].map(megabytes)];
  return {
    title: 'Memory: CPU',
    method:
      "What `performance.measureUserAgentSpecificMemory()` finds, and the worker's wasm memory, which it misses. " +
      `A widget samples ${STEPS} steps a picture, each of a new expression of 2 to 11 concepts.`,
    head: ['After', 'The meter', "The worker's wasm memory", 'In all'],
    rows: [
      row('Conjoin, 100 pictures', early),
      row('Conjoin, 1,000 pictures', late),
      ...imported.map((use) => row(`Conjoin, one picture of \`${IMPORTED}\``, use)),
      row(`${PEER}, one picture of 8 concepts, with no worker`, { metered: await peerMemory(stage, options), wasm: 0 }),
    ],
    targets: [
      atMost('Memory: change from 100 pictures to 1,000', 0.05, [Math.abs(total(late) / total(early) - 1)], percent),
      atMost('Memory after 1,000 pictures', 150e6, [total(late)], megabytes),
      ...imported.map((use) => atMost(`Memory with \`${IMPORTED}\``, 600e6, [total(use)], megabytes)),
    ],
  };
}
