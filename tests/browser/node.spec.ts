// The package with no browser: its API and its command.
import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

import { DIST, ROOT } from '../../scripts/site/paths.ts';
import { expect, test } from './support/fixtures.ts';
import { canvasPicture, decodePng, difference, nativePicture, SCENES } from './support/pictures.ts';
import { finished, QUICK } from './support/widgets.ts';

const { expression, ...OPTIONS } = QUICK;
const FLAGS = ['--seed', '3', '--steps', '3'];

const output = (name = ''): string => test.info().outputPath(name);

function conjoin(...args: string[]): { status: number | null; stderr: string } {
  const command = [join(DIST, 'module', 'conjoin.js'), ...args];
  return spawnSync(process.execPath, command, { cwd: output(), encoding: 'utf8' });
}

test('the API samples by name, path and URL, and lets the process end with nothing disposed of', async ({ site }) => {
  const sources = ['scenes', SCENES, site.url('/models/scenes.safetensors')];
  const script = `
    import { writeFileSync } from 'node:fs';
    import { loadModel } from ${JSON.stringify(pathToFileURL(join(DIST, 'module', 'node.js')).href)};
    for (const [index, source] of ${JSON.stringify(sources)}.entries()) {
      const sampling = (await loadModel(source)).sample(${JSON.stringify(expression)}, ${JSON.stringify(OPTIONS)});
      for await (const { image } of sampling) {
        writeFileSync(index + '.rgba', image.data);
        image.close();
      }
      writeFileSync(index + '.png', new Uint8Array(await (await sampling.png()).arrayBuffer()));
    }
    console.log(await loadModel('./absent.safetensors').catch(String));
    await new Promise((wake) => setTimeout(wake)).then(() => new Promise(setImmediate));
    console.log(process.getActiveResourcesInfo().filter((kind) => /Timeout|Worker/.test(kind)).join() || 'idle');`;
  const run = promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script], { cwd: output() });
  expect((await run).stdout).toMatch(/^DownloadError: .*absent\.safetensors.*no such file\nidle\n$/);
  const native = nativePicture(expression, OPTIONS);
  for (const index of sources.keys()) {
    const picture = decodePng(readFileSync(output(`${index}.png`)));
    expect(difference(picture, native)).toBeLessThan(1);
    expect(picture.data.equals(readFileSync(output(`${index}.rgba`)))).toBe(true);
  }
});

test('`conjoin sample` draws the native command’s sheet and folder', () => {
  expect(conjoin('sample', expression, ...FLAGS, '--count', '3', '--out', 'sheet.png').status).toBe(0);
  const sheet = decodePng(readFileSync(output('sheet.png')));
  expect(difference(sheet, nativePicture(expression, { ...OPTIONS, count: 3 }))).toBeLessThan(1);

  const faces = join(ROOT, 'models', 'faces.safetensors');
  expect(conjoin('sample', 'hat', ...FLAGS, '--model', faces, '--count', '2', '--out', 'faces/').status).toBe(0);
  expect(readdirSync(output('faces'))).toEqual(['0003.png', '0004.png']);
  const second = decodePng(readFileSync(output('faces/0004.png')));
  expect(difference(second, nativePicture('hat', { model: faces, seed: 4, steps: 3 }))).toBeLessThan(1);
});

test('`conjoin convert` writes what the native command reads, and `page` and `sample` take adapters', async ({
  page,
}) => {
  const fixtures = join(ROOT, 'tests', 'fixtures', 'diffusers');
  const pipeline = ['--model', join(fixtures, 'classes'), '--null-class', '2', '--labels', 'cat,dog'];
  expect(conjoin('convert', ...pipeline, '--set', 'steps=3', '--out', 'pets.safetensors').status).toBe(0);
  expect(conjoin('convert', '--model', join(fixtures, 'peft'), '--out', 'mine.safetensors').status).toBe(0);
  expect(conjoin('convert', ...pipeline, '--out', 'pets.safetensors').stderr).toContain('exists');
  const native = nativePicture('cat @mine', { model: output('pets.safetensors'), with: output('mine.safetensors') });

  const files = ['cat @mine', '--model', 'pets.safetensors', '--with', 'mine.safetensors'];
  expect(conjoin('sample', ...files, '--out', 'a.png').status).toBe(0);
  expect(difference(decodePng(readFileSync(output('a.png'))), native)).toBeLessThan(1);
  expect(conjoin('page', ...files, '--out', 'a.html').status).toBe(0);
  await page.goto(pathToFileURL(output('a.html')).href);
  await finished(page.locator('conjoin-sampler'));
  expect(difference(await canvasPicture(page.locator('conjoin-sampler')), native)).toBeLessThan(1);
});

test('it refuses bad input by its cause, and replaces only its own pictures', () => {
  writeFileSync(output('mine.png'), 'kept');
  const cases: [string[], RegExp][] = [
    [['sample', 'red', '--out', 'mine.png'], /not written by Conjoin/],
    [['sample', 'red', '--out', 'a.jpg'], /as PNG/],
    [['sample', 'rde', '--out', 'a.png'], /did you mean `red`/],
    [['sample', 'red', '--out', 'a.png', '--count', '0'], /count must be from 1/],
    [['sample', 'red', '--out', 'a.png', '--model', 'absent'], /absent.*no such file/],
    [['train'], /native command/],
  ];
  for (const [args, cause] of cases) {
    expect(conjoin(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  }
  expect(readFileSync(output('mine.png'), 'utf8')).toBe('kept');
  for (const steps of ['1', '2']) expect(conjoin('sample', 'red', '--steps', steps, '--out', 'a.png').status).toBe(0);
  expect(conjoin('page', 'red', '--model', 'scenes', '--out', 'a.html').status).toBe(0);
  expect(readdirSync(output()).sort()).toEqual(['a.html', 'a.png', 'mine.png']);
});
