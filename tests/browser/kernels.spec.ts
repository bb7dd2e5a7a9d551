import { join } from 'node:path';

import type * as Checks from '../../pkg/cpu/conjoin.js';
import { ROOT } from '../../scripts/site/paths.ts';
import { expect, test } from './support/fixtures.ts';
import { PLACED } from './support/widgets.ts';

/** The check module is the others with more methods. It is not built for lint, so its own types may be absent. */
type ChecksEngine = Checks.Engine & { compareKernels(): Promise<[name: string, error: number | null][]> };

const TOLERANCE = 1e-4;
const GREY_LEVEL = 2 / 255;

// Each processor takes one of the two ways by itself, so both are asked for.
for (const module of ['cpu', 'cpu-plain']) {
  test(`pkg/${module} draws each value within a grey level, in 16 bits or in floats`, async ({ page, site }) => {
    await page.goto(site.mount('/module/', join(ROOT, 'pkg', module)).page(''));
    const jobs = [
      { model: site.url('/models/scenes.safetensors'), expression: PLACED },
      { model: site.url('/models/storybook.safetensors'), expression: 'a red car in the snow' },
    ];
    for (const job of jobs) {
      const gap = await page.evaluate(
        async ({ url, model: source, expression }) => {
          const wasm = (await import(url)) as typeof Checks;
          await wasm.default();
          const engine = await wasm.Engine.create(new OffscreenCanvas(1, 1));
          const bytes = new Uint8Array(await (await fetch(source)).arrayBuffer());
          const draw = async (rounds: boolean): Promise<Float32Array> => {
            wasm.setRounding(rounds);
            const run = engine.loadModel(bytes, [], []).start(expression, {}, 0, 1);
            for (let left = run.progress()[1] ?? 0; left > 0; left--) await run.step();
            return run.samples();
          };
          const [floats, rounded] = [await draw(false), await draw(true)];
          return floats.reduce((most, value, at) => Math.max(most, Math.abs(value - (rounded[at] ?? NaN))), 0);
        },
        { ...job, url: site.url('/module/conjoin.js') },
      );
      expect(gap, job.expression).toBeGreaterThan(0);
      expect(gap, job.expression).toBeLessThan(GREY_LEVEL);
    }
  });
}

test("every WGSL kernel agrees with burn's stock operations, at each tile size", async ({ gpuPage, site }) => {
  test.slow();
  await gpuPage.goto(site.mount('/checks/', join(ROOT, 'pkg', 'checks')).page(''));
  const errors = await gpuPage.evaluate(async (url) => {
    const wasm = (await import(url)) as typeof Checks;
    await wasm.default();
    const engine = (await wasm.Engine.create(new OffscreenCanvas(1, 1))) as ChecksEngine;
    const compared = await engine.compareKernels();
    // Rejects if the browser refused a shader.
    await engine.settle();
    return compared;
  }, site.url('/checks/conjoin.js'));

  const names = errors.map(([name]) => name).join('\n');
  const layers = [
    'Square',
    'Direct',
    'Point',
    'Down',
    'Up',
    'Attention',
    'Recall',
    'normalise',
    'resample',
    'concatenate',
  ];
  for (const kernel of [...layers, 'mix', 'frame', 'update', 'track', 'gate']) {
    expect(names).toContain(kernel);
  }
  expect(errors.filter(([, error]) => !(typeof error === 'number' && error < TOLERANCE))).toEqual([]);
});
