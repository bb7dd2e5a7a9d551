import type { Point } from '../../www/api/index.ts';
import { expect, test } from './support/fixtures.ts';
import { difference, type Picture } from './support/pictures.ts';
import {
  DESKTOP,
  expectNative,
  expectSound,
  fragment,
  PHONE,
  pictureOn,
  Playground,
  STEPS,
} from './support/playground.ts';
import { finished } from './support/widgets.ts';

const APART = 'red cube at (0.25, 0.7) AND blue sphere at (0.75, 0.3)';

/** The centre of the hottest hundredth of a heat map. Its colours get brighter with heat. */
function hotSpot({ width, data }: Picture): Point {
  const brightness = (pixel: number): number => data.readUInt8(4 * pixel) + data.readUInt8(4 * pixel + 1);
  const pixels = Array.from({ length: width ** 2 }, (_, pixel) => pixel).sort((a, b) => brightness(b) - brightness(a));
  const hottest = pixels.slice(0, pixels.length / 100);
  const mean = (along: (pixel: number) => number): number =>
    hottest.reduce((sum, pixel) => sum + along(pixel) + 0.5, 0) / hottest.length / width;
  return [mean((pixel) => pixel % width), mean((pixel) => Math.floor(pixel / width))];
}

test('"Why this picture" maps each push, scrubs the steps, and gives estimates', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: `${APART} AND NOT green`, method: 'logic' });
  const picture = await playground.draws(`${APART} AND NOT green`);
  const panel = await playground.view('Why this picture');
  const scrubber = panel.getByRole('slider', { name: 'Step' });
  await scrubber.click({ position: { x: 1, y: 14 } });
  await expect(panel).toContainText(`Step 1 of ${STEPS}`);
  for (const [name, x, y] of [
    ['red cube', 0.25, 0.7],
    ['blue sphere', 0.75, 0.3],
  ] as const) {
    const [hotX, hotY] = hotSpot(await pictureOn(panel.getByRole('img', { name: `push of ${name}` })));
    expect(Math.hypot(hotX - x, hotY - y), name).toBeLessThan(0.12);
    await expect(panel.getByRole('figure').filter({ hasText: name })).toContainText('✓ holds');
  }
  await expect(panel.getByRole('figure').filter({ hasText: 'green, pushed away' })).toContainText('✓ fails, as asked');
  await expect(panel.locator('#pairs li')).toHaveCount(3);

  const guess = panel.getByRole('img', { name: 'guess' });
  expect(difference(await pictureOn(guess), picture)).toBeGreaterThan(1);
  await scrubber.press('End');
  expect(difference(await pictureOn(guess), picture)).toBe(0);
});

test('two pushes interfere more on one spot than apart, over the steps', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: APART });
  const interference = async (): Promise<number> => {
    const panel = await playground.view('Why this picture');
    let total = 0;
    for (let step = 0; step < STEPS; step++) {
      await panel.getByRole('slider', { name: 'Step' }).fill(String(step));
      total += Math.abs(Number((await panel.locator('#pairs .reading').innerText()).replace('−', '-')));
    }
    return total / STEPS;
  };
  const apart = await interference();
  await playground.drag([0.75, 0.3], [0.25, 0.7]);
  await playground.shows('red cube at (0.25, 0.7) AND blue sphere at (0.25, 0.7)');
  expect(await interference()).toBeGreaterThan(apart);
});

test('the grid is of consecutive seeds, and a click takes one', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: 'red', seed: 14, steps: 4 });
  const panel = await playground.view('More seeds');
  const cells = panel.getByRole('button', { name: /^Seed/ });
  await expect(cells).toHaveText(Array.from({ length: 12 }, (_, index) => `Seed ${12 + index}`));
  for (const index of [0, 1, 11]) {
    expectNative(await pictureOn(cells.nth(index).locator('canvas')), 'red', { seed: 12 + index, steps: 4 });
  }
  await cells.nth(7).click();
  const taken = await playground.draws('red', { seed: 19 });
  expect(difference(taken, await pictureOn(cells.nth(7).locator('canvas')))).toBe(0);
  await playground.button('Later seeds').click();
  await expect(cells.first()).toHaveText('Seed 24');
  await playground.button('Earlier seeds').click();
  await expect(panel.getByRole('button', { pressed: true })).toHaveText('Seed 19');
  await playground.draws('red', { seed: 19 });
});

test('side by side, two methods or two samplers draw one seed', async ({ page, site }) => {
  const expression = 'red cube left of blue sphere';
  const playground = await Playground.linked(page, site, { expression, seed: 3 });
  const panel = await playground.view('Side by side');
  const [left, right] = [panel.getByRole('figure').first(), panel.getByRole('figure').last()];
  expectNative(await pictureOn(left.locator('canvas')), expression, { seed: 3, method: 'sum' });
  expectNative(await pictureOn(right.locator('canvas')), expression, { seed: 3, method: 'grounded' });
  await expect(right).toContainText('A search drew this layout');
  await expect(left).not.toContainText('layout');

  await page.getByLabel('Left picture').selectOption('ddim');
  await expect(page).toHaveURL(/left=ddim/);
  await page.reload();
  await playground.view('Side by side');
  expectNative(await pictureOn(left.locator('canvas')), expression, { seed: 3, solver: 'ddim' });

  // Only under `sum` does an OR need tracked densities.
  const refused = { expression: 'red at (0.5, 0.5) OR blue at (0.5, 0.5)', method: 'sum', left: 'ddim', right: 'sum' };
  await (await Playground.linked(page, site, refused)).view('Side by side');
  await expect(left).toContainText('has no meaning with the ddim solver');
});

test('`?backend=` chooses where it runs, and the page says which did', async ({ gpuPage, site }) => {
  for (const [backend, name] of [
    ['cpu', 'CPU'],
    ['webgpu', 'WebGPU'],
  ] as const) {
    const url = site.url(`/index.html?backend=${backend}${fragment({ expression: 'red', steps: 2 })}`);
    const playground = await Playground.open(gpuPage, url);
    await playground.button('Next seed').click();
    expectNative(await playground.draws('red', { seed: 1 }), 'red', { seed: 1, steps: 2 });
    expect((await finished(playground.widget)).backend).toBe(backend);
    await expect(gpuPage.getByLabel('Backend')).toHaveText(name);
    await expect(gpuPage).toHaveURL(new RegExp(`\\?backend=${backend}#.*seed=1`));
  }
});

for (const viewport of [PHONE, DESKTOP]) {
  for (const colorScheme of ['light', 'dark'] as const) {
    test.describe(`at ${viewport.width} px, ${colorScheme}`, () => {
      test.use({ viewport, colorScheme, reducedMotion: 'reduce' });

      test('the picture is on the first screen, and axe passes every view', async ({ page, site }) => {
        const expression = 'MEAN(red cube at (0.2, 0.8), blue) AND NOT green IN (0.5, 0, 1, 0.5)';
        const playground = await Playground.linked(page, site, { expression, steps: 2, method: 'grounded' });
        await expect(playground.widget).toBeInViewport({ ratio: 1 });
        expect((await playground.widget.boundingBox())?.width).toBeGreaterThan(320);

        await playground.view('Why this picture');
        await page.getByText('More settings').click();
        await expectSound(page);
        await playground.text.fill('red spheer');
        await playground.button('Fix it').waitFor();
        await playground.drop('notes.txt', Buffer.from('not a model'));
        await playground.button('Dismiss').waitFor();
        await expectSound(page);
        await playground.button('Dismiss').click();

        await playground.text.fill('c');
        await expect(page.getByRole('listbox')).toBeVisible();
        await expectSound(page);
        await playground.text.fill(expression);
        await playground.view('More seeds');
        await expectSound(page);
        await playground.view('Side by side');
        await expectSound(page);
        for (const opener of ['#share', '#export', '#language-link']) {
          await page.locator(opener).click();
          await expect(page.getByRole('dialog')).toBeVisible();
          await expectSound(page);
          await page.keyboard.press('Escape');
        }
      });
    });
  }
}
