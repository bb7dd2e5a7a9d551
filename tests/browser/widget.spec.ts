// The element's own surface: attributes, events, methods, controls and looks.
import { AxeBuilder } from '@axe-core/playwright';

import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { withColour } from './support/models.ts';
import { canvasPicture, decodePng, difference, nativePicture } from './support/pictures.ts';
import {
  type Attributes,
  expectError,
  expectNativePicture,
  finished,
  openWidget,
  QUICK,
  SCRIPT,
  setAttributes,
  widgetTag,
} from './support/widgets.ts';

/** Logs the widget's states and events from before the script has run. */
const LOGGER = `<script>
  const [widget, log] = [document.querySelector('conjoin-sampler'), []];
  new MutationObserver(() => log.push('state ' + widget.state)).observe(widget, { attributeFilter: ['state'] });
  for (const type of ['done', 'error']) widget.addEventListener(type, () => log.push(type));
  widget.addEventListener('progress', ({ detail }) => log.push('progress ' + detail.state));
</script>`;

test('it goes through its states, and tells of its progress', async ({ page, site }) => {
  await page.goto(site.page(widgetTag(QUICK) + LOGGER + SCRIPT));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  expect([...new Set(await page.evaluate<string[]>('log'))]).toEqual([
    'state idle',
    'state loading',
    'progress loading',
    'state sampling',
    'progress sampling',
    'done',
    'state done',
  ]);
});

test('every setting is live', async ({ page, site }) => {
  const widget = await openWidget(page, site, QUICK);
  let attributes: Attributes = QUICK;
  const changes: Attributes[] = [
    { expression: 'green cylinder left of blue' },
    { seed: 9007199254740991 },
    { steps: 4 },
    { guidance: 0.5 },
    { 'first-sigma': 9.5 },
    { method: 'logic' },
    { method: 'sum' },
    { solver: 'dpmpp-2m' },
    { 'best-of': 2 },
    { solver: 'ancestral', corrector: 'feynman-kac', particles: 2, 'best-of': 1 },
  ];
  for (const change of changes) {
    attributes = { ...attributes, ...change };
    await setAttributes(widget, change);
    await expectNativePicture(widget, attributes);
  }
  expect((await finished(widget)).settings).toMatchObject({ steps: 4, guidance: 0.5, method: 'sum', particles: 2 });
});

test('200 rapid changes end on the picture of the last, with no error', async ({ page, site }) => {
  await page.goto(site.page(widgetTag({ ...QUICK, steps: 8 }) + LOGGER + SCRIPT));
  const widget = page.locator('conjoin-sampler');
  const last = await widget.evaluate(async (sampler: ConjoinSampler) => {
    // They come within one task, within one frame and frames apart, from before the model has loaded.
    const pauses = [
      () => undefined,
      () => new Promise((wake) => setTimeout(wake)),
      () => new Promise(requestAnimationFrame),
    ];
    for (let change = 0; change < 200; change++) {
      await pauses[change % 3]?.();
      if (change % 50 === 20) sampler.backend = sampler.backend === 'cpu' ? 'auto' : 'cpu';
      else if (change % 2) sampler.seed = change;
      else sampler.expression = `${change % 4 ? 'red' : 'blue'} cube at (${20 + change / 4}%, 0.5)`;
    }
    return { expression: sampler.expression ?? '', seed: sampler.seed ?? 0, steps: 8 };
  });
  expect((await expectNativePicture(widget, last)).seed).toBe(199);
  const log = await page.evaluate<string[]>('log');
  expect(log).not.toContain('error');
  expect(log.filter((entry) => entry === 'done').length).toBeLessThan(10);
});

test('a bad attribute shows its cause, and a good one recovers', async ({ page, site }) => {
  await page.goto(site.page(widgetTag(QUICK) + LOGGER + SCRIPT));
  const widget = page.locator('conjoin-sampler');
  const cases: [name: string, bad: string, cause: RegExp, good: string | number][] = [
    ['expression', 'red cuube', /cuube.*did you mean cube/, QUICK.expression],
    ['expression', 'red left of blue AND blue left of red', /left of/, QUICK.expression],
    ['seed', '-1', /seed must be a whole number/, QUICK.seed],
    ['seed', '99999999999999999', /seed must be from 0 to/, QUICK.seed],
    ['steps', '0', /steps must be from 1/, QUICK.steps],
    ['steps', '2.5', /steps must be a whole number/, QUICK.steps],
    ['steps', '99999999999', /steps/, QUICK.steps],
    ['guidance', 'lots', /guidance must be a number/, ''],
    ['guidance', '-2', /guidance must be from 0/, ''],
    ['method', 'product', /method must be one of sum, logic, grounded/, ''],
    ['solver', 'euler', /solver must be one of/, ''],
    ['particles', '3', /particles has no meaning/, ''],
    ['preview', 'all', /preview must be one of/, ''],
    ['backend', 'cuda', /backend must be one of/, 'cpu'],
    ['model', 'constructor', /no shipped model is called "constructor".*scenes/, 'scenes'],
    ['model', 'http://', /not a URL/, 'scenes'],
  ];
  await finished(widget);
  for (const [name, bad, cause, good] of cases) {
    await setAttributes(widget, { [name]: bad });
    await expectError(widget, cause);
    await setAttributes(widget, { [name]: good });
    await finished(widget);
    await expect(widget.getByRole('alert')).toBeHidden();
  }
  await expectNativePicture(widget, QUICK);
  expect((await page.evaluate<string[]>('log')).filter((entry) => entry === 'error')).toHaveLength(cases.length);
});

test('toBlob gives the newest picture at the size of the model, with its recipe', async ({ page, site }) => {
  const widget = await openWidget(page, site, { ...QUICK, style: 'display: none' });
  const { bytes, type, recipe } = await widget.evaluate(async (sampler: ConjoinSampler) => {
    const asked = sampler.toBlob();
    sampler.seed = 11;
    const blob = await asked;
    return {
      bytes: [...new Uint8Array(await blob.arrayBuffer())],
      type: blob.type,
      recipe: await Conjoin.readRecipe(blob),
    };
  });
  expect(type).toBe('image/png');
  expect(recipe).toMatchObject({ expression: QUICK.expression, seed: 11, settings: { steps: QUICK.steps } });
  expect(difference(decodePng(bytes), nativePicture(QUICK.expression, { seed: 11, steps: QUICK.steps }))).toBeLessThan(
    1,
  );
  expect(difference(decodePng(bytes), await canvasPicture(widget))).toBe(0);

  await setAttributes(widget, { expression: 'rde' });
  expect(await widget.evaluate((sampler: ConjoinSampler) => sampler.toBlob().catch(String))).toMatch(
    /^ExpressionError/,
  );
});

test('a property that was set before the script ran takes effect', async ({ page, site }) => {
  const early = `<script>Object.assign(document.querySelector('conjoin-sampler'), ${JSON.stringify(QUICK)})</script>`;
  await page.goto(site.page(widgetTag({}) + early + SCRIPT));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
});

test('the controls work from the keyboard, and the host page does not hear the keys', async ({ page, site }) => {
  const host = `<script>
    const heard = [];
    for (const target of [document, window]) {
      for (const type of ['keydown', 'keypress', 'keyup']) target.addEventListener(type, ({ key }) => heard.push(key));
    }
  </script>`;
  await page.goto(site.page(host + SCRIPT + widgetTag({ ...QUICK, controls: '' })));
  const widget = page.locator('conjoin-sampler');
  await page.keyboard.press('Tab');
  await page.keyboard.type('blue sphere/');
  for (const key of ['ArrowLeft', 'ArrowRight', 'Backspace', 'Tab', 'ArrowUp', 'Tab', 'Enter', 's', 'ArrowRight']) {
    await page.keyboard.press(key);
  }
  await expectNativePicture(widget, { ...QUICK, expression: 'blue sphere', seed: QUICK.seed + 2 });
  await expect(widget.getByLabel('Seed')).toHaveValue(String(QUICK.seed + 2));
  expect(new Set(await page.evaluate<string[]>('heard'))).toEqual(new Set(['Tab']));
});

test('the controls offer a model’s labels, which go in and out of the expression', async ({ page, site }) => {
  const attributes = { model: 'faces', expression: 'hat OR glasses', steps: 1, controls: '' };
  const widget = await openWidget(page, site, attributes);
  const [field, labels] = [widget.getByLabel('Expression'), widget.getByRole('group', { name: 'Labels' })];
  await finished(widget);
  const vocabulary = await widget.evaluate((sampler: ConjoinSampler) => sampler.info?.vocabulary);
  await expect(labels.getByRole('button')).toHaveText(vocabulary?.kind === 'labels' ? vocabulary.labels : 'none');

  const beard = labels.getByRole('button', { name: 'beard' });
  await beard.click();
  await expect(field).toHaveValue('(hat OR glasses) AND beard');
  await expect(labels.getByRole('button', { pressed: true })).toHaveText(['beard']);
  await beard.click();
  await expect(field).toHaveValue('hat OR glasses');
  await field.fill('hat AND NOT');
  await beard.click();
  await expect(field).toHaveValue('hat AND NOT beard');
  await expect(labels.getByRole('button', { pressed: true })).toHaveText(['hat']);
  expect((await new AxeBuilder({ page }).include('conjoin-sampler').analyze()).violations).toEqual([]);

  await page.setViewportSize({ width: 300, height: 340 });
  await page.goto(site.url(`/embed.html?${new URLSearchParams({ ...attributes, steps: '1' })}`));
  await finished(widget);
  await expect(widget).toBeInViewport({ ratio: 1 });
});

test('markup in an expression, a label or a link is shown as text', async ({ page, site }) => {
  const markup = '<b>bold</b>';
  const widget = await openWidget(page, site, { ...QUICK, controls: '', expression: `"${markup}"`, alt: markup });
  await expectError(widget, markup);
  await expect(widget.getByLabel('Expression')).toHaveValue(`"${markup}"`);
  await expect(widget.getByRole('img', { name: markup })).toBeAttached();
  await expect(page.locator('b')).toHaveCount(0);

  await setAttributes(widget, { model: site.file('/labelled.safetensors', withColour('<b>red')), expression: 'bred' });
  await expectError(widget, '<b>red');
  await expect(page.locator('b')).toHaveCount(0);

  await setAttributes(widget, { model: `http://${markup}` });
  await expectError(widget, markup);
  await expect(page.locator('b')).toHaveCount(0);

  await page.goto(site.url(`/embed.html?${new URLSearchParams({ expression: `"${markup}"`, onclick: 'x' })}`));
  await expectError(widget, markup);
  await expect(page.locator('b, [onclick]')).toHaveCount(0);
});

test('with reduced motion, only the finished picture is drawn', async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  const counter = `<script>
    let draws = 0;
    const { drawImage } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (...args) { draws++; drawImage.apply(this, args); };
  </script>`;
  await page.goto(site.page(counter + SCRIPT + widgetTag({ ...QUICK, steps: 10 })));
  await expectNativePicture(page.locator('conjoin-sampler'), { ...QUICK, steps: 10 });
  expect(await page.evaluate('draws')).toBe(1);
});

test('it follows the theme of the page, and takes custom properties and parts', async ({ page, site }) => {
  const style = `<style>
    :root { color-scheme: light dark; }
    conjoin-sampler { --conjoin-size: 300px; --conjoin-radius: 20px; }
    conjoin-sampler::part(button) { font-weight: 700; }
  </style>`;
  await page.goto(site.page(style + SCRIPT + widgetTag({ ...QUICK, controls: '' })));
  await expect(page.getByLabel('Expression')).toHaveCSS('color', 'rgb(0, 0, 0)');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(page.getByLabel('Expression')).toHaveCSS('color', 'rgb(255, 255, 255)');
  expect(await page.locator('canvas').boundingBox()).toMatchObject({ width: 300, height: 300 });
  await expect(page.locator('[part=picture]')).toHaveCSS('border-radius', '20px');
  await expect(page.getByRole('button', { name: 'Next seed' })).toHaveCSS('font-weight', '700');
});
