import type { Locator, Page } from '@playwright/test';

import type { Point } from '../../www/api/index.ts';
import { expect, test } from './support/fixtures.ts';
import { colourAt } from './support/pictures.ts';
import { expectNative, PHONE, Playground } from './support/playground.ts';
import { finished } from './support/widgets.ts';

const CUBE = 'red cube at (0.3, 0.6)';

test.describe('by mouse', () => {
  test('a click places an object and a drag moves it, on one seed; Back undoes each', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: CUBE, seed: 5 });
    await playground.radio('green').click();
    await playground.radio('sphere').click();
    await playground.click([0.7, 0.3]);
    const placed = `${CUBE} AND green sphere at (0.7, 0.3)`;
    expect(colourAt(await playground.shows(placed), 0.7, 0.3)).toBe('green');

    await playground.drag([0.7, 0.3], [0.7, 0.99]);
    const moved = `${CUBE} AND green sphere at (0.7, 0.85)`;
    const picture = await playground.shows(moved);
    expect(colourAt(picture, 0.7, 0.85)).toBe('green');
    expectNative(picture, moved, { seed: 5 });

    for (const before of [placed, CUBE]) {
      await page.goBack();
      await playground.shows(before);
    }
    await page.goForward();
    await page.goForward();
    await page.reload();
    expectNative(await playground.shows(moved), moved, { seed: 5 });
  });

  test('the picture follows while a ring is still held', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: CUBE });
    await page.mouse.move(...(await playground.at([0.3, 0.6])));
    await page.mouse.down();
    await page.mouse.move(...(await playground.at([0.7, 0.4])), { steps: 20 });
    expect(colourAt(await playground.shows('red cube at (0.7, 0.4)'), 0.7, 0.4)).toBe('red');
  });

  test('a drag draws a box, which can be moved, resized and taken away', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: '', method: 'sum' });
    await playground.drag([0.6, 0.7], [0.1, 0.2]);
    await playground.shows('yellow cylinder IN (0.1, 0.2, 0.6, 0.7)');
    await playground.drag([0.15, 0.23], [0.25, 0.33]);
    await playground.shows('yellow cylinder IN (0.2, 0.3, 0.7, 0.8)');
    await playground.drag([0.68, 0.78], [0.88, 0.58]);
    const boxed = 'yellow cylinder IN (0.2, 0.3, 0.9, 0.6)';
    expectNative(await playground.shows(boxed), boxed, { method: 'sum' });
    await playground.button('yellow cylinder IN a box').click();
    await playground.shows('yellow cylinder');
  });

  test('the builder writes NOT, weights, OR, MEAN, groups and relations', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: 'red AND blue AND cube', method: 'sum' });
    await playground.button('NOT cube').click();
    await playground.shows('red AND blue AND NOT cube');
    const slider = page.getByRole('slider', { name: 'Weight of red' });
    await slider.click({ position: { x: ((await slider.boundingBox())?.width ?? 0) - 1, y: 14 } });
    await playground.shows('red :4 AND blue AND NOT cube');
    await playground.button('Group blue with the term above').click();
    const either = '(red :4 OR blue) AND NOT cube';
    expectNative(await playground.shows(either), either, { method: 'sum' });
    await playground.radio('MEAN', 'Join the group with').click();
    await playground.shows('MEAN(red :4, blue) AND NOT cube');
    await playground.button('Remove red').click();
    await playground.shows('blue AND NOT cube');
    await playground.radio('OR', 'Join the terms with').click();
    await playground.shows('blue OR NOT cube');
    await page.getByLabel('Where', { exact: true }).selectOption('behind');
    await page.getByLabel('Other object').selectOption('sphere');
    await playground.button('Add').click();
    await playground.shows('(blue OR NOT cube) AND yellow cylinder behind sphere');
    await playground.button('Ungroup').click();
    await playground.shows('blue AND NOT cube AND yellow cylinder behind sphere');
  });

  test('a builder edit keeps the meaning of the rest, and one that cannot be done is refused', async ({
    page,
    site,
  }) => {
    const nested = '(NOT red) :2 AND NOT NOT (blue IN (0, 0, 1, 0.5)) :-30 AND MEAN(cube :50, sphere OR cyan)';
    const playground = await Playground.linked(page, site, {
      expression: `${nested} AND green`,
      method: 'sum',
      steps: 1,
    });
    await playground.button('Remove green').click();
    await expect(playground.text).toHaveValue(
      /^\(NOT red\) :2 AND NOT NOT .* :-30 AND MEAN\(cube :50, sphere OR cyan\)$/,
    );
    const before = await playground.text.inputValue();
    const weight = page
      .getByRole('slider', { name: 'Weight of the group' })
      .and(page.locator('#builder > ul > :last-child > .term input'));
    await weight.press('End');
    await expect(playground.notice).toContainText('100');
    await expect(weight).toHaveValue('1');
    await expect(playground.text).toHaveValue(before);
  });

  test('the builder carries counts, places, `next to` and ONLY, and writes them', async ({ page, site }) => {
    const phrases = 'two red cubes AND blue on the left AND green next to sphere';
    const playground = await Playground.linked(page, site, { expression: `${phrases} AND cyan`, steps: 1 });
    await playground.button('Remove cyan').click();
    await playground.shows(phrases);

    await playground.text.fill(CUBE);
    await playground.radio('ONLY').click();
    await playground.shows(`ONLY (${CUBE})`);
    await page.getByLabel('Where', { exact: true }).selectOption('on the right');
    await playground.button('Add').click();
    await playground.shows(`ONLY (${CUBE} AND yellow cylinder on the right)`);
    await playground.drag([0.3, 0.6], [0.2, 0.3]);
    await playground.shows('ONLY (red cube at (0.2, 0.3) AND yellow cylinder on the right)');
  });

  test('text is completed, its errors are underlined, and the builder follows it', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: CUBE });
    await playground.text.click();
    await playground.text.press('End');
    await playground.text.pressSequentially(' and not pu');
    await page.getByRole('option', { name: 'purple' }).click();
    await playground.draws(`${CUBE} AND NOT purple`);
    await expect(playground.text).toHaveValue(`${CUBE} and not purple `);
    await expect(playground.button('NOT purple')).toHaveAttribute('aria-pressed', 'true');

    await playground.text.fill('blue spheer at (0.5, 0.5)');
    await expect(page.locator('#text-mirror mark')).toHaveText('spheer');
    await expect(playground.text).toHaveAttribute('aria-invalid', 'true');
    await playground.draws(`${CUBE} AND NOT purple`);
    await playground.button('Fix it').click();
    expect(colourAt(await playground.shows('blue sphere at (0.5, 0.5)'), 0.5, 0.5)).toBe('blue');
  });

  test('a grounded picture shows its layout as a search’s, and the layout can be edited', async ({ page, site }) => {
    const expression = 'red cube left of blue sphere';
    const playground = await Playground.linked(page, site, { expression, method: 'grounded' });
    const { sampled } = await finished(playground.widget);
    await expect(page.locator('#layout')).toContainText('A plain search chose it, not the network');
    await expect(page.locator('#layout-text')).toHaveText(sampled);
    await expect(page.locator('.ring.drawn')).toHaveCount(2);

    await playground.radio('Sum').click();
    expectNative(await playground.draws(expression, { method: 'sum' }), expression, { method: 'sum' });
    await expect(page.locator('#layout')).toBeHidden();
    await expect(page.locator('.ring')).toHaveCount(0);

    await page.goBack();
    await playground.button('Edit this layout').click();
    await playground.shows(sampled);
    await expect(page.getByRole('button', { name: /^Move / })).toHaveCount(2);
  });

  test('the slider shows the guidance that the model chose, until it is moved', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: 'red cube', method: 'grounded' });
    const slider = page.getByRole('slider', { name: 'Guidance' });
    const shown = async (method: string): Promise<number> => {
      await playground.radio(method).click();
      await playground.draws('red cube', { method: method.toLowerCase() });
      const { guidance } = (await finished(playground.widget)).settings;
      await expect(page.locator('#guidance-reading')).toHaveText(`×${Number(guidance.toPrecision(6))}`);
      return guidance;
    };
    expect(await shown('Sum')).toBeGreaterThan(await shown('Grounded'));
    await slider.fill('2');
    expect([await shown('Sum'), await shown('Grounded')]).toEqual([2, 2]);
  });

  test('the settings reach the sampler, and those that clash say so', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: CUBE });
    await playground.button('Next seed').click();
    await page.getByRole('slider', { name: 'Guidance' }).fill('1.5');
    await page.getByText('More settings').click();
    await page.getByLabel('Solver').selectOption('ddim');
    const settings = { seed: 1, guidance: 1.5, solver: 'ddim' };
    expectNative(await playground.draws(CUBE, settings), CUBE, settings);

    await page.getByLabel('Steps').fill('many');
    await page.getByLabel('Steps').blur();
    await expect(playground.notice).toContainText('steps must be a whole number');
    await page.getByLabel('Corrector').selectOption('feynman-kac');
    await expect(playground.widget).toContainText('needs the ancestral solver');
    await playground.button('Use the model’s settings').click();
    await expect(playground.widget).toHaveAttribute('state', 'done');
  });
});

test.describe('by touch', () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  async function swipe(page: Page, from: Point, ...waypoints: Point[]): Promise<void> {
    const session = await page.context().newCDPSession(page);
    // The times are those of a slow finger. After a flick, the browser would spend the next tap on stopping it.
    let timestamp = Date.now() / 1000;
    const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', ...points: Point[]) =>
      session.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: points.map(([x, y]) => ({ x, y })),
        timestamp: (timestamp += 0.1),
      });
    await touch('touchStart', from);
    for (const point of waypoints) await touch('touchMove', point);
    await touch('touchEnd');
  }

  test('a finger places, moves, boxes and negates, and still scrolls the page', async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { expression: '' });
    const along = async (...points: [Point, ...Point[]]): Promise<void> => {
      const [from, ...rest] = points;
      await swipe(page, await playground.at(from), ...(await Promise.all(rest.map((point) => playground.at(point)))));
    };
    await page.touchscreen.tap(...(await playground.at([0.3, 0.3])));
    await playground.shows('yellow cylinder at (0.3, 0.3)');
    await along([0.3, 0.3], [0.3, 0.5], [0.3, 0.7]);
    expect(colourAt(await playground.shows('yellow cylinder at (0.3, 0.7)'), 0.3, 0.7)).toBe('yellow');
    expect(await page.evaluate(() => scrollY)).toBe(0);

    await playground.radio('blue').tap();
    await playground.radio('any').tap();
    await along([0.5, 0.1], [0.7, 0.1], [0.9, 0.5]);
    await playground.shows('yellow cylinder at (0.3, 0.7) AND blue IN (0.5, 0.1, 0.9, 0.5)');
    await playground.button('NOT blue').tap();
    const built = 'yellow cylinder at (0.3, 0.7) AND NOT blue IN (0.5, 0.1, 0.9, 0.5)';
    expectNative(await playground.shows(built), built);
    await page.getByText('More settings').scrollIntoViewIfNeeded();
    await expect(page.locator('#peek')).toBeInViewport();

    await page.evaluate(() => scrollTo(0, 0));
    await along([0.8, 0.9], [0.8, 0.7], [0.8, 0.3]);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(100);
    await expect(playground.text).toHaveValue(built);
  });
});

test('by keyboard alone, a visitor adds, moves, weighs, boxes, types and removes', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: '' });
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (target: Locator, key = 'Tab'): Promise<void> => {
    for (let presses = 0; presses < 40; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await press(key);
    }
    throw new Error(`${key} does not reach ${String(target)}`);
  };

  await tabTo(playground.radio('yellow'));
  await press('ArrowLeft', 'Tab', 'ArrowLeft');
  await tabTo(playground.button('Add'));
  await press('Enter');
  await playground.shows('blue sphere at (0.5, 0.5)');
  await tabTo(page.getByRole('button', { name: /^Move (either )?blue sphere/ }), 'Shift+Tab');
  await press('Shift+ArrowLeft', 'Shift+ArrowLeft', 'ArrowDown');
  expect(colourAt(await playground.shows('blue sphere at (0.3, 0.52)'), 0.3, 0.52)).toBe('blue');

  await tabTo(page.getByRole('slider', { name: 'Weight of blue sphere' }));
  await press('ArrowRight', 'ArrowRight', 'ArrowRight');
  const sphere = 'blue sphere at (0.3, 0.52) :1.3';
  await playground.shows(sphere);

  await tabTo(playground.text, 'Shift+Tab');
  await press('End');
  await page.keyboard.type(' AND cy');
  await expect(page.getByRole('listbox').getByRole('option')).toHaveText(['cyan', 'cylinder']);
  await press('ArrowDown', 'Enter');
  await playground.draws(`${sphere} AND cylinder`);
  await tabTo(playground.button('NOT cylinder'));
  await press('Space');
  await tabTo(playground.button('cylinder IN a box'));
  await press('Space');
  await tabTo(playground.button('Resize the box of NOT cylinder'), 'Shift+Tab');
  await press('Shift+ArrowRight');
  const built = `${sphere} AND NOT cylinder IN (0.25, 0.25, 0.85, 0.75)`;
  expectNative(await playground.shows(built), built);

  await tabTo(playground.radio('AND'));
  await press('ArrowRight');
  await playground.shows(built.replace('AND', 'OR'));
  await tabTo(page.getByRole('button', { name: /^Move (either )?blue sphere/ }), 'Shift+Tab');
  await press('Delete');
  await playground.shows('NOT cylinder IN (0.25, 0.25, 0.85, 0.75)');
  await press('Tab');
  await expect(playground.button('Move the box of NOT cylinder')).toBeFocused();

  await tabTo(page.getByRole('tab', { name: 'Why this picture' }));
  await press('ArrowLeft');
  await expect(page.getByRole('tabpanel', { name: 'Side by side' })).toBeVisible();
});
