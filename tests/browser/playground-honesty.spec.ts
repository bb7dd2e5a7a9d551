// What the page shows is true of what the visitor asked for.
import type { Locator } from '@playwright/test';

import { SCENES } from '../../www/playground/examples/scenes.ts';
import { expect, test } from './support/fixtures.ts';
import { nativePng } from './support/pictures.ts';
import { PHONE, Playground } from './support/playground.ts';
import { finished } from './support/widgets.ts';

const CUBE = 'red cube at (0.3, 0.6)';

/** Whether a press in the middle of each would land on it. */
const areWithinReach = (handles: Locator): Promise<boolean[]> =>
  handles.evaluateAll((all) =>
    all.map((handle) => {
      const { x, y, width, height } = handle.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2) === handle;
    }),
  );

test('a caption stays when its advice is followed', async ({ page, site }) => {
  const { expression, caption } = SCENES.find(({ title }) => title === 'Relations') ?? { expression: '', caption: '' };
  const playground = await Playground.linked(page, site, { expression, method: 'sum', steps: 1 });
  await playground.radio('Grounded').click();
  await playground.draws(expression, { method: 'grounded' });
  await expect(page.locator('#caption')).toHaveText(caption.replaceAll('`', ''));
});

for (const view of ['Why this picture', 'More seeds', 'Side by side']) {
  test(`"${view}" shows no old picture after an error`, async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: CUBE, steps: 1 });
    const panel = await playground.view(view);
    const pictures = panel.locator('canvas').filter({ visible: true });
    await expect(pictures).not.toHaveCount(0);

    await playground.text.fill('red spheer');
    await expect(panel.getByText('waits until the mistake')).toBeVisible();
    await expect(pictures).toHaveCount(0);
    await playground.button('Undo').click();
    await expect(pictures).not.toHaveCount(0);

    await page.getByText('More settings').click();
    await page.getByLabel('Steps').fill('99999');
    await page.getByLabel('Steps').blur();
    await playground.view(view);
    await expect(panel.getByText(/steps must be/).first()).toBeVisible();
    await expect(pictures).toHaveCount(0);
  });
}

test('two sides that differ are captioned differently', async ({ page, site }) => {
  const fields = { expression: CUBE, steps: 2, left: 'langevin', right: 'best-of-4' };
  const captions = (await (await Playground.linked(page, site, fields)).view('Side by side')).locator('figcaption');
  await expect(captions).toHaveText([/the langevin corrector/, /best of 4/]);
});

test('of several files, each has its say', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: CUBE, steps: 1 });
  await playground.pick([
    { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('notes') },
    { name: 'cut.png', mimeType: 'image/png', buffer: nativePng('red', { steps: 1 }).subarray(0, 40) },
    { name: 'blue.png', mimeType: 'image/png', buffer: nativePng('blue', { steps: 1, guidance: 2.3 }) },
  ]);
  await playground.shows('blue');
  await expect(playground.notice).toHaveText(/notes.txt could not be opened.*cut.png could not be opened/s);
  await expect(playground.notice).not.toContainText('Nothing has changed');
  await expect(page).toHaveURL(/guidance=2\.3&/);
});

test('rings and boxes on one spot can each be seen and moved', async ({ page, site }) => {
  const rings = 'red cube at (0.5, 0.85) OR blue sphere at (0.5, 0.85) OR green at (0.5, 0.85)';
  const expression = `(${rings}) AND cyan IN (0, 0, 0.5, 0.5) AND NOT purple IN (0, 0, 0.5, 0.5)`;
  const playground = await Playground.linked(page, site, { expression, method: 'sum', steps: 1 });
  expect(await areWithinReach(page.locator('#markers :is(.tag, .corner)'))).toEqual(Array(7).fill(true));

  await page.locator('.tag', { hasText: 'red cube' }).hover();
  await page.mouse.down();
  await page.mouse.move(...(await playground.at([0.2, 0.7])));
  await expect(playground.text).toHaveValue(/red cube at \(0\.[12]\d?, [\d.]+\) OR blue sphere at \(0.5, 0.85\)/);
});

for (const [expression, pinned] of [
  ['red cube AND blue sphere', 'red cube at (0.2, 0.2) AND blue sphere'],
  ['red cube left of blue sphere', 'red cube left of blue sphere AND red cube at (0.2, 0.2)'],
] as const) {
  test(`dragging a dashed ring of \`${expression}\` pins it and moves it`, async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression, method: 'grounded', steps: 1 });
    const [, x, y] = /red cube at \(([\d.]+), ([\d.]+)\)/.exec((await playground.finished()).sampled) ?? [];
    await expect(page.locator('.ring.drawn')).toHaveCount(2);
    await playground.drag([Number(x), Number(y)], [0.2, 0.2]);
    await playground.shows(pinned);
    await expect(page.locator('.ring.drawn')).toHaveText(['blue sphere']);
    await playground.button('Undo').click();
    await playground.shows(expression);
  });
}

test('a failure stands out among the verdicts', async ({ page, site }) => {
  // With no guidance, the concepts have no effect on the picture.
  const playground = await Playground.linked(page, site, {
    expression: 'cyan cube at (0.2, 0.2)',
    guidance: 0,
    method: 'sum',
  });
  const verdict = (await playground.view('Why this picture'))
    .getByRole('list', { name: 'verdicts' })
    .getByRole('listitem');
  await expect(verdict).toContainText('✗ fails');
  await expect(verdict).toHaveAttribute('data-standing', 'failure');
});

test('the report’s notes are shown, and a box along the edge names the range', async ({ page, site }) => {
  const expression = 'red cube at (0.5, 0.5) AND blue cube at (0.52, 0.5)';
  const playground = await Playground.linked(page, site, { expression, method: 'grounded', steps: 1 });
  const { notes } = await playground.finished();
  expect(notes).not.toEqual([]);
  await expect(page.getByRole('list', { name: 'Notes' }).getByRole('listitem')).toHaveText(
    notes.map((note) => note.replaceAll('`', '')),
  );
  await playground.text.fill('red cube IN (0, 0, 0.1, 1)');
  await expect(playground.widget).toContainText(/0\.15.*0\.85/);
});

test('a drag shows quick drafts, and then the picture itself', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: CUBE, steps: 8 });
  await playground.finished();
  const steps = await playground.widget.evaluateHandle((widget) => {
    const seen = new Set<string | null>();
    new MutationObserver(() => seen.add(widget.getAttribute('steps'))).observe(widget, { attributes: true });
    return seen;
  });
  await playground.drag([0.3, 0.6], [0.7, 0.4]);
  await playground.shows('red cube at (0.7, 0.4)');
  expect(await steps.evaluate((seen) => [...seen])).toEqual(['3', '8']);
  expect((await finished(playground.widget)).settings.steps).toBe(8);
});

test('a label that is ruled out does not look wanted', async ({ page, site }) => {
  await Playground.linked(page, site, { model: 'faces', expression: 'hat AND NOT glasses', steps: 1 });
  const labels = page.getByRole('group', { name: 'Labels' });
  await expect(labels.getByRole('button', { pressed: true })).toHaveText(['hat']);
  await expect(labels.locator('[aria-pressed=mixed]')).toHaveText(['NOT glasses']);
});

test('the expression box links to the language', async ({ page, site }) => {
  await Playground.linked(page, site, { expression: CUBE, steps: 1 });
  const url = page.url();
  await page.getByRole('link', { name: 'The language' }).click();
  await expect(page.getByRole('dialog').getByRole('heading', { name: 'Operators' })).toBeVisible();
  expect(page.url()).toBe(url);
});

test.describe('on a phone', () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  test('an error shows where the visitor is, in a bar that takes its own taps', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: CUBE, steps: 1, solver: 'ddim' });
    await page.getByText('More settings').tap();
    await page.getByLabel('Corrector').scrollIntoViewIfNeeded();
    await page.getByLabel('Corrector').selectOption('feynman-kac');
    const bar = page.locator('#peek');
    await expect(bar.getByText('needs the ancestral solver')).toBeInViewport({ ratio: 1 });

    const control = playground.button('NOT red cube');
    await control.evaluate((button) => button.scrollIntoView({ block: 'start' }));
    await expect.poll(() => areWithinReach(control)).toEqual([true]);
    await bar.tap();
    await expect(playground.widget).toBeInViewport({ ratio: 1 });
    await expect(playground.text).toHaveValue(CUBE);
  });

  test('a tag at the edge stays on the picture', async ({ page, site }) => {
    const expression =
      'NOT yellow cylinder in front of purple cylinder IN (0.9, 0, 1, 1) AND red cylinder at (0.85, 0.85)';
    await Playground.linked(page, site, { expression, method: 'sum', steps: 1 });
    expect(await areWithinReach(page.locator('.tag'))).toEqual([true, true]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  });
});
