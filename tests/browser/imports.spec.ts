// Diffusers pipelines in the page. The native program's predictions are compared with diffusers' own in Rust.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';

import { ROOT } from '../../scripts/site/paths.ts';
import type { Backend } from '../../www/api/index.ts';
import { expect, test } from './support/fixtures.ts';
import { canvasPicture, decodePng, NATIVE, nativePicture, type Picture } from './support/pictures.ts';
import { Playground } from './support/playground.ts';
import { openWidget, finished, SCRIPT } from './support/widgets.ts';

const FIXTURES = join(ROOT, 'tests', 'fixtures', 'diffusers');
const SETTINGS = { steps: 3, seed: 4 };
/** A software adapter takes seconds to compile each one's shaders, so it gets the first two, which use every kernel. */
const CASES = [
  { name: 'classes', expression: 'cat AND dog', classes: { 'null-class': '1', labels: 'cat,dog' } },
  { name: 'grey', expression: '' },
  { name: 'old', expression: '' },
  { name: 'variance', expression: '' },
  { name: 'bare', expression: '' },
];

function expectSame(actual: Picture, expected: Picture, name: string): void {
  expect([actual.width, actual.height], name).toEqual([expected.width, expected.height]);
  const gaps = Array.from(actual.data, (level, at) => Math.abs(level - expected.data.readUInt8(at)));
  expect(Math.max(...gaps), name).toBeLessThanOrEqual(1);
}

const draw = (page: Page, url: string, expression: string, backend: Backend) =>
  page.evaluate(
    async (job) => {
      const model = await Conjoin.loadModel(job.url, { backend: job.backend });
      const sampling = model.sample(job.expression, job.settings);
      const { report } = await sampling.finish();
      return { backend: report.backend, png: [...new Uint8Array(await (await sampling.png()).arrayBuffer())] };
    },
    { url, expression, backend, settings: SETTINGS },
  );

for (const backend of ['cpu', 'webgpu'] as const) {
  test(`a folder's URL draws the native picture, on ${backend}`, async ({ gpuPage, site }) => {
    test.slow();
    await gpuPage.goto(site.mount('/theirs/', FIXTURES).page(SCRIPT));
    for (const { name, expression, classes = {} } of backend === 'cpu' ? CASES : CASES.slice(0, 2)) {
      const drawn = await draw(gpuPage, `/theirs/${name}/#${new URLSearchParams(classes)}`, expression, backend);
      expect(drawn.backend).toBe(backend);
      const native = nativePicture(expression, { model: join(FIXTURES, name), ...SETTINGS, ...classes });
      expectSame(decodePng(drawn.png), native, name);
    }
  });
}

for (const backend of ['cpu', 'webgpu'] as const) {
  test(`a widget composes a PEFT adapter and a second model as the command does, on ${backend}`, async ({
    gpuPage,
    site,
  }) => {
    test.slow();
    const attributes = { expression: '(cat @lora OR @twin) AND dog :0.5', guidance: 1.5, ...SETTINGS };
    const [classes, twin] = [{ 'null-class': '1', labels: 'cat,dog' }, test.info().outputPath('twin.safetensors')];
    const model = join(FIXTURES, 'classes');
    execFileSync(NATIVE, ['convert', '--model', model, '--null-class', '0', '--out', twin], { stdio: 'pipe' });
    const widget = await openWidget(gpuPage, site.mount('/theirs/', FIXTURES), {
      ...attributes,
      backend,
      model: `/theirs/classes/#${new URLSearchParams(classes)}`,
      with: `lora=/theirs/peft-patterns/ ${site.file('/twin.safetensors', readFileSync(twin))}`,
    });
    expect((await finished(widget)).backend).toBe(backend);
    const { expression, ...options } = attributes;
    const companions = `lora=${join(FIXTURES, 'peft-patterns')} ${twin}`;
    expectSame(
      await canvasPicture(widget),
      nativePicture(expression, { ...options, ...classes, model, with: companions }),
      backend,
    );
  });
}

test('a folder that is dropped on the playground becomes its model', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: 'red', steps: 3 });
  await playground.finished();
  // Only the browser's own input can drop a folder.
  const input = await page.context().newCDPSession(page);
  const data = { items: [], files: [join(FIXTURES, 'grey')], dragOperationsMask: 1 };
  const drag = (type: 'dragEnter' | 'dragOver' | 'drop') =>
    input.send('Input.dispatchDragEvent', { type, x: 200, y: 200, data });
  await drag('dragEnter');
  await drag('dragOver');
  // The target appears under the pointer, which has to enter it in turn.
  await expect(page.locator('#drop-target')).toBeVisible();
  for (const type of ['dragOver', 'dragOver', 'drop'] as const) await drag(type);
  await expect(playground.model.locator('option:checked')).toHaveText('grey');
  expectSame(await playground.shows(''), nativePicture('', { model: join(FIXTURES, 'grey') }), 'dropped');
});

test('a widget draws from a converted file', async ({ page, site }, info) => {
  const model = info.outputPath('converted.safetensors');
  execFileSync(NATIVE, ['convert', '--model', join(FIXTURES, 'old'), '--out', model], { stdio: 'pipe' });
  site.file('/converted.safetensors', readFileSync(model));
  const widget = await openWidget(page, site, { model: '/converted.safetensors', expression: '', ...SETTINGS });
  await finished(widget);
  expectSame(await canvasPicture(widget), nativePicture('', { model, ...SETTINGS }), 'converted');
});

test("a folder's URL needs no last slash, and what cannot be run is refused by name", async ({ page, site }) => {
  const old = (name: string): Buffer => readFileSync(join(FIXTURES, 'old', name));
  const outcome = (url: string): Promise<string> =>
    page.evaluate((it) => Conjoin.loadModel(it).then(({ info }) => `${info.width} px`, String), url);
  await page.goto(site.mount('/theirs/', FIXTURES).page(SCRIPT));
  expect(await outcome('/theirs/grey')).toBe('12 px');
  expect(await outcome('/nothing')).toContain('/nothing could not be downloaded');

  site.file('/a/config.json', old('config.json').toString().replace('"silu"', '"mish"'));
  expect(await outcome('/a/')).toContain('scheduler_config.json');
  site.file('/a/scheduler_config.json', old('scheduler_config.json'));
  expect(await outcome('/a/')).toContain('pickle');
  site.file('/a/diffusion_pytorch_model.safetensors', old('diffusion_pytorch_model.safetensors'));
  expect(await outcome('/a/')).toContain('act_fn in config.json is "mish"');
});
