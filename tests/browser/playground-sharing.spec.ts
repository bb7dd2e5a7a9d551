import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';

import { DIST, ROOT } from '../../scripts/site/paths.ts';
import { OPENING } from '../../www/playground/examples/index.ts';
import { expect, test } from './support/fixtures.ts';
import { otherWeights } from './support/models.ts';
import { canvasPicture, decodePng, difference, nativePng, SCENES } from './support/pictures.ts';
import { expectNative, fragment, Playground, STEPS } from './support/playground.ts';
import { finished } from './support/widgets.ts';

const BUILT = 'red cube at (0.3, 0.6) AND NOT green :1.5';
const SETTINGS = { seed: 41, guidance: 1.7, solver: 'ddim', method: 'sum' };
const MARKUP = '<img src=x onerror="document.title=1">';

test('the link and the embed code each give the same picture elsewhere', async ({ page, site, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const playground = await Playground.linked(page, site, { expression: BUILT, ...SETTINGS, view: 'compare' });
  const copied = async (what: string): Promise<string> => {
    await playground.button(`Copy ${what}`).click();
    await expect(page.getByText(`The ${what} is copied.`)).toBeVisible();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  await playground.button('Share').click();
  const [link, embed] = [await copied('link'), await copied('embed code')];

  await page.goto(site.page(embed, { path: '/blog/post.html' }));
  await finished(playground.widget);
  expectNative(await canvasPicture(playground.widget), BUILT, SETTINGS);
  await page.goto(link);
  expectNative(await playground.shows(BUILT), BUILT, SETTINGS);
  await expect(page.getByRole('tabpanel', { name: 'Side by side' })).toBeVisible();
});

test('a saved PNG restores its picture, dropped or picked', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: BUILT, ...SETTINGS });
  const picture = await playground.shows(BUILT);
  const { name, bytes: png } = await playground.download('Save PNG');
  expect(name).toBe('conjoin-red-cube-at-and-not-green-41.png');
  expect(difference(decodePng(png), picture)).toBeLessThan(1);

  await playground.button('Weight').click();
  await playground.button('Next seed').click();
  await playground.drop('saved.png', png, 'image/png');
  expect(difference(await playground.shows(BUILT), picture)).toBe(0);

  const native = nativePng('blue sphere', { seed: 9, steps: 3, corrector: 'feynman-kac', particles: 2 });
  await playground.pick({ name: 'native.png', mimeType: 'image/png', buffer: native });
  expect(difference(await playground.shows('blue sphere'), decodePng(native))).toBeLessThan(1);
});

test('a model file stays on the machine, and what was made with it waits for it', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: BUILT, ...SETTINGS });
  const sent: string[] = [];
  page.on('request', (request) => {
    if (request.method() !== 'GET' || !request.url().includes(site.origin)) sent.push(request.url());
  });
  await playground.drop('mine.safetensors', otherWeights());
  await expect(page.getByLabel('Model').locator(':checked')).toHaveText('mine.safetensors');
  await expect(playground.widget).not.toHaveAttribute('model');
  const picture = await playground.shows(BUILT);
  const { bytes: png } = await playground.download('Save PNG');
  expect(sent).toEqual([]);

  await page.reload();
  await expect(playground.notice).toContainText('needs a model file');
  await playground.shows(OPENING.expression);
  await playground.pick({ name: 'mine.safetensors', mimeType: 'application/octet-stream', buffer: otherWeights() });
  expect(difference(await playground.shows(BUILT), picture)).toBe(0);

  await page.goto(site.url('/'));
  await playground.shows(OPENING.expression);
  await playground.drop('mine.png', png, 'image/png');
  await expect(playground.notice).toContainText('made with other weights');
  await playground.draws(BUILT, { model: 'scenes', seed: SETTINGS.seed });
});

test('a wrong file gives a message, and loses nothing', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: BUILT, ...SETTINGS });
  const picture = await playground.shows(BUILT);
  await playground.text.fill(`${BUILT} AND half a thought`);
  await expect(playground.text).toHaveAttribute('aria-invalid', 'true');
  const url = page.url();
  const files: [name: string, bytes: Buffer, type?: string][] = [
    ['photo.png', PNG.sync.write(new PNG({ width: 4, height: 4 })), 'image/png'],
    ['cut.png', nativePng('red', { steps: 1 }).subarray(0, 40), 'image/png'],
    ['photo.jpg', Buffer.from([0xff, 0xd8, 0xff]), 'image/jpeg'],
    ['cut.safetensors', readFileSync(SCENES).subarray(0, 50_000)],
    ['empty', Buffer.alloc(0)],
    [MARKUP, Buffer.from('some notes')],
  ];
  for (const [name, bytes, type] of files) {
    await playground.drop(name, bytes, type);
    await expect(playground.notice).toContainText(`${name} could not be opened: `);
  }
  await expect(playground.text).toHaveValue(`${BUILT} AND half a thought`);
  expect(difference(await playground.draws(BUILT), picture)).toBe(0);
  expect(page.url()).toBe(url);
});

test('a broken link gives a message, and loses nothing', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: BUILT, ...SETTINGS });
  const picture = await playground.shows(BUILT);
  const links: [fragment: string, cause: string][] = [
    ['#model=scenes&expression=red+cu', 'cut short'],
    ['#expression=red&v=3', 'version 3'],
    ['#%E0%A4%A', 'cut short'],
    [fragment({ seed: -1 }), 'seed must be a whole number'],
    [fragment({ sead: 3 }), 'sead is not something'],
    [fragment({ view: MARKUP }), MARKUP],
    [fragment({ model: site.url('/elsewhere.safetensors') }), 'there is no model'],
    [fragment({ expression: 'red cuube' }), 'did you mean'],
  ];
  for (const [broken, cause] of links) {
    await page.evaluate((hash) => (location.hash = hash), broken);
    await expect(playground.notice).toContainText(cause);
    await expect(page).toHaveURL(/seed=41/);
  }
  expect(site.requests).not.toContain('/elsewhere.safetensors');
  await page.reload();
  expect(difference(await playground.shows(BUILT), picture)).toBe(0);
});

test('a link opens with the punctuation of its sentence after it', async ({ page, site }) => {
  const playground = await Playground.open(page, site.url(`/${fragment({ expression: 'red', steps: 1 })}.`));
  await playground.shows('red');
  for (const [seed, ending] of [').', ',', '?', '”', '>'].entries()) {
    await page.evaluate((hash) => (location.hash = hash), fragment({ expression: 'blue', seed, steps: 1 }) + ending);
    await playground.draws('blue', { seed });
  }
});

const VERSION_1 = join(ROOT, 'tests', 'fixtures', 'version-1');

for (const link of readFileSync(join(VERSION_1, 'links.txt'), 'utf8').trim().split('\n')) {
  const fields = new URLSearchParams(link.slice(1));
  const { view, left, right, v, ...attributes } = Object.fromEntries(fields);

  test(`a version ${v} link opens whole: ${attributes.expression}`, async ({ page, site }) => {
    const playground = await Playground.open(page, site.url(`/${link}`));
    const isSameModel = readFileSync(SCENES).equals(readFileSync(join(VERSION_1, 'scenes.safetensors')));
    const isSamePicture = isSameModel && attributes.method === 'sum';
    await expect(playground.notice).toHaveText(isSamePicture ? '' : /the picture (will|may) differ/);
    await playground.draws(attributes.expression ?? '', attributes);
    await expect(page.locator(`#${view}-tab`)).toHaveAttribute('aria-selected', 'true');
    if (left && right) {
      await expect(page.getByLabel('Left picture')).toHaveValue(left);
      await expect(page.getByLabel('Right picture')).toHaveValue(right);
    }
  });
}

test('with its own model file, a version 1 PNG or link gives its very picture', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: 'red', steps: 1 });
  const png = readFileSync(join(VERSION_1, 'placed.png'));
  await playground.pick([join(VERSION_1, 'placed.png'), join(VERSION_1, 'scenes.safetensors')]);
  await expect(playground.text).not.toHaveValue('red');
  expect(difference(await playground.shows(await playground.text.inputValue()), decodePng(png))).toBeLessThan(1);

  // A sum of placed objects then started from less noise.
  const expression = 'red cube at (0.3, 0.6)';
  await page.evaluate((hash) => (location.hash = hash), `#model=scenes&expression=${expression}&method=sum&v=1`);
  await playground.draws(expression, { 'first-sigma': 3.5 });
});

test('a link of other weights says that its picture will differ', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: BUILT, steps: 1, weights: '0123456789ab' });
  await expect(playground.notice).toContainText('the picture will differ');
  await playground.shows(BUILT);
});

test('on arrival, a broken link says so, and its text is there to be mended', async ({ page, site }) => {
  const playground = await Playground.open(page, site.url('/index.html#model=scenes&expr'));
  await expect(playground.notice).toContainText('cut short');
  await playground.shows(OPENING.expression);

  await Playground.open(page, site.url(`/${fragment({ expression: 'red cuube', steps: STEPS, seed: 2 })}`));
  await expect(playground.notice).toContainText('did you mean');
  await playground.button('Fix it').click();
  expectNative(await playground.shows('red cube'), 'red cube', { seed: 2 });
});

test('a model that fails to download can be tried again, and the link still opens', async ({ page, site }) => {
  site.route('/models/scenes.safetensors', (_, response) => response.writeHead(503).end());
  await page.goto(site.url(`/${fragment({ expression: BUILT, steps: STEPS })}`));
  const playground = new Playground(page);
  await expect(playground.widget).toContainText('503');
  site.file('/models/scenes.safetensors', readFileSync(SCENES));
  await playground.button('Retry').click();
  expectNative(await playground.shows(BUILT), BUILT);
});

test('offline.html composes from disk, with Back, and asks for nothing else', async ({ page }) => {
  const url = pathToFileURL(join(DIST, 'offline.html')).href;
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  const playground = await Playground.open(page, url + fragment({ expression: BUILT, steps: STEPS }));
  await playground.click([0.7, 0.3]);
  const placed = `${BUILT} AND yellow cylinder at (0.7, 0.3)`;
  expectNative(await playground.shows(placed), placed);
  await playground.view('Why this picture');
  await page.goBack();
  await playground.shows(BUILT);
  expect(requests.filter((request) => !/^(blob|data):/.test(request))).toEqual([url]);
});
