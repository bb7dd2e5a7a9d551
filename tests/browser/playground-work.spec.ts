// Nothing that a visitor has made is lost.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from '../../scripts/site/paths.ts';
import { expect, test } from './support/fixtures.ts';
import { otherWeights } from './support/models.ts';
import { nativePng } from './support/pictures.ts';
import { fragment, Playground } from './support/playground.ts';

const CUBE = 'red cube at (0.3, 0.6)';
/** These tests look at the state, so the picture may be rough. */
const QUICK = { expression: CUBE, steps: 1 };
const OWN_MODEL = { name: 'mine.safetensors', mimeType: 'application/octet-stream', buffer: otherWeights() };

test('Undo and Redo cover every kind of edit, by button and by key', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, QUICK);
  const seen = async (): Promise<string[]> => [
    await playground.text.inputValue(),
    ...(await Promise.all(['#seed', '#guidance', '#model'].map((id) => page.locator(id).inputValue()))),
  ];
  await page.getByRole('slider', { name: 'Guidance' }).fill('2');
  await expect(playground.widget).toHaveAttribute('guidance', '2');
  const states = [await seen()];
  for (const edit of [
    () => playground.click([0.7, 0.3]),
    () => playground.drag([0.7, 0.3], [0.7, 0.7]),
    () => playground.button('NOT red cube').click(),
    () => playground.button('Next seed').click(),
    () => page.getByRole('slider', { name: 'Guidance' }).fill('4'),
    () => playground.text.fill('blue  spheer'),
    () => playground.text.fill(''),
    () => playground.drop('a.png', nativePng('green', { seed: 9, steps: 1, guidance: 3 }), 'image/png'),
    () => playground.pick(OWN_MODEL),
  ]) {
    await edit();
    await expect.poll(seen).not.toEqual(states.at(-1));
    await playground.finished();
    states.push(await seen());
  }
  await page.getByRole('tab', { name: 'Side by side' }).click();

  for (const [index, state] of [...states.entries()].reverse().slice(1)) {
    if (index % 2) await playground.button('Undo').click();
    else await playground.text.press('ControlOrMeta+z');
    await expect.poll(seen).toEqual(state);
  }
  for (const [index, state] of states.slice(1).entries()) {
    if (index % 3) await page.keyboard.press(index % 3 === 1 ? 'ControlOrMeta+Shift+z' : 'Control+y');
    else await playground.button('Redo').click();
    await expect.poll(seen).toEqual(state);
  }
  await expect(playground.button('Redo')).toBeDisabled();
});

test('each model keeps its expression and its settings', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { ...QUICK, seed: 8, guidance: 1.5 });
  await playground.model.selectOption('faces');
  await expect(playground.widget).toHaveAttribute('model', 'faces');
  await playground.text.fill('NOT hat');
  await playground.model.selectOption('scenes');
  await expect(playground.text).toHaveValue(CUBE);
  await playground.draws(CUBE, { seed: 8, guidance: 1.5, steps: 1 });
  await playground.model.selectOption('faces');
  await expect(playground.text).toHaveValue('NOT hat');
});

for (const [how, cancel] of Object.entries<(playground: Playground) => Promise<unknown>>({
  'choosing the first again': (playground) => playground.model.selectOption('scenes'),
  Undo: (playground) => playground.button('Undo').click(),
  'working on': (playground) => playground.button('Next seed').click(),
})) {
  test(`a change of model is cancelled by ${how}`, async ({ page, site }) => {
    const playground = await Playground.linked(page, site, QUICK);
    const asked = new Promise<() => void>((resolve) => {
      site.route('/models/faces.safetensors', (_, response) => {
        resolve(() => response.end(readFileSync(join(ROOT, 'models', 'faces.safetensors'))));
      });
    });
    await playground.model.selectOption('faces');
    const answer = await asked;
    await expect(page.getByText('Loading…')).toBeVisible();
    await cancel(playground);
    await expect(page.getByText('Loading…')).toBeHidden();
    const arrived = page.waitForEvent('requestfinished');
    answer();
    await arrived;
    // The worker answers in turn, so the model has loaded by the time that this view is drawn.
    await playground.view('More seeds');
    await expect(playground.model).toHaveValue('scenes');
    await playground.shows(CUBE);
  });
}

test('text with a mistake outlasts the picture, the builder and a reload, and is never shared', async ({
  page,
  site,
}) => {
  const playground = await Playground.linked(page, site, QUICK);
  const typed = `${CUBE} AND blue spheer AND green`;
  await playground.text.fill(typed);
  await expect(page.locator('#outdated')).toBeVisible();
  for (const act of [
    () => playground.click([0.7, 0.2]),
    () => playground.drag([0.3, 0.6], [0.5, 0.5]),
    ...['NOT red cube', 'Add', 'Share', 'Export', 'Save PNG'].map((name) => () => playground.button(name).click()),
  ]) {
    await act();
    await expect(playground.notice).toContainText('the text has a mistake');
    await playground.button('Dismiss').click();
    await expect(playground.text).toHaveValue(typed);
  }
  await expect(playground.button(`Move ${CUBE}`)).toHaveAttribute('style', /left: 30%/);
  await page.reload();
  await expect(playground.text).toHaveValue(typed);
  await playground.button('Fix it').click();
  await playground.shows(typed.replace('spheer', 'sphere'));
});

test('a group’s NOT, weight and box go to its terms when it is opened', async ({ page, site }) => {
  const group = 'NOT (red :0.1 OR blue IN (0.25, 0, 1, 1)) :3 IN (0, 0, 0.5, 1)';
  const playground = await Playground.linked(page, site, { ...QUICK, expression: `cube AND ${group}` });
  await playground.button('Ungroup').click();
  await expect(playground.text).toHaveValue(
    'cube AND NOT red :0.3 IN (0, 0, 0.5, 1) AND NOT blue :3 IN (0.25, 0, 0.5, 1)',
  );
});

test('a double click removes one term, and places one object', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { ...QUICK, expression: 'red AND blue AND green' });
  const { x, y } = await playground.button('Remove red').evaluate((button) => button.getBoundingClientRect());
  await page.mouse.click(x + 10, y + 10);
  await expect(playground.button('Remove red')).toBeHidden();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.mouse.dblclick(...(await playground.at([0.5, 0.5])));
  await playground.shows('blue AND green AND yellow cylinder at (0.5, 0.5)');
});

test('a link that is pasted into an open tab waits for its model file', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { ...QUICK, seed: 6 });
  await playground.pick(OWN_MODEL);
  await expect(page).toHaveURL(/model=file-/);
  const link = new URL(page.url()).hash;

  await page.goto('about:blank');
  await Playground.linked(page, site, { ...QUICK, expression: 'blue' });
  await page.evaluate((hash) => (location.hash = hash), link);
  await expect(playground.notice).toContainText('needs a model file');
  await playground.pick(OWN_MODEL);
  await playground.draws(CUBE, { seed: 6 });
});

test('a model file brings back a waiting picture only if nothing has been made since', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, QUICK);
  await playground.pick(OWN_MODEL);
  await expect(page).toHaveURL(/model=file-/);
  const { bytes } = await playground.download('Save PNG');

  await page.goto('about:blank');
  await Playground.linked(page, site, { ...QUICK, expression: 'blue' });
  await playground.drop('mine.png', bytes, 'image/png');
  await expect(playground.notice).toContainText('other weights');
  await playground.text.fill('green sphere');
  await playground.pick(OWN_MODEL);
  await expect(playground.notice).toContainText('is now the model');
  await playground.shows('green sphere');
});

test('a browser that limits the History API loses no change', async ({ page, site }) => {
  await page.addInitScript(() => {
    // Stricter than Safari, so that the page meets the limit as well as keeping under it.
    const calls: number[] = [];
    for (const name of ['pushState', 'replaceState'] as const) {
      const write = history[name].bind(history);
      history[name] = (...entry) => {
        document.body.dataset.calls = String(calls.push(performance.now()));
        if (calls.filter((time) => time > performance.now() - 2000).length > 10) {
          throw new DOMException('too many calls', 'SecurityError');
        }
        write(...entry);
      };
    }
  });
  const playground = await Playground.linked(page, site, QUICK);
  await playground.button('Next seed').evaluate((button: HTMLElement) => {
    for (let presses = 0; presses < 150; presses++) button.click();
  });
  await expect(page).toHaveURL(/seed=150&/);
  expect(Number(await page.locator('body').getAttribute('data-calls'))).toBeLessThan(100);
  await playground.button('Undo').click();
  await playground.draws(CUBE, { seed: 149 });
});

test('Undo takes back a pasted link', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, QUICK);
  await page.evaluate((hash) => (location.hash = hash), fragment({ ...QUICK, expression: 'blue' }));
  await playground.shows('blue');
  await playground.button('Undo').click();
  await playground.shows(CUBE);
});
