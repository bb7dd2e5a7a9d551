import { join } from 'node:path';

import type * as Checks from '../../pkg/cpu/conjoin.js';
import { ROOT } from '../../scripts/site/paths.ts';
import { expect, test } from './support/fixtures.ts';

/** The check module is the others with more methods. It is not built for lint, so its own types may be absent. */
type ChecksEngine = Checks.Engine & { compareKernels(): Promise<[name: string, error: number | null][]> };

const TOLERANCE = 1e-4;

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
