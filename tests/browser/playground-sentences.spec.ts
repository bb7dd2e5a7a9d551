// The page's side of a model of sentences.
import type { Page } from '@playwright/test';

import { expect, test } from './support/fixtures.ts';
import { expectNative, expectSound, Playground } from './support/playground.ts';
import type { Site } from './support/site.ts';

async function openStorybook(page: Page, site: Site): Promise<Playground> {
  const playground = await Playground.linked(page, site, { model: 'storybook', expression: 'a cow', steps: 2 });
  await expect(page.getByRole('group', { name: 'Things' })).toBeVisible();
  return playground;
}

test('sentences are typed or picked, say how they were read, and show their attention', async ({ page, site }) => {
  const playground = await openStorybook(page, site);
  await playground.text.fill('A puppy and a xylophone!');
  await expect(page.getByRole('list', { name: 'Notes' })).toHaveText(/puppy as dog.*xylophone/);
  await expect(page.locator('.chip.used')).toHaveText(['dog']);

  await playground.text.fill('a dog');
  await playground.radio('purple').click();
  for (const word of ['elephant', 'desert', 'snow']) await playground.button(word).click();
  await playground.shows('a dog AND a purple elephant AND in the snow');
  const panel = await playground.view('Why this picture');
  const words = await panel.locator('#word-maps strong').allTextContents();
  expect(words.sort()).toEqual(['dog', 'elephant', 'purple', 'snow']);
  await expectSound(page);
});

test('a wide picture keeps its shape, and its boxes span it', async ({ page, site }) => {
  const playground = await openStorybook(page, site);
  await playground.text.fill('at night');
  await page.getByText('More settings').click();
  await page.getByLabel('Width').fill('256');
  await page.getByLabel('Width').blur();
  expect(await playground.draws('at night', { width: 256 })).toMatchObject({ width: 256, height: 128 });
  const { width, height } = await playground.widget.evaluate((widget) => widget.getBoundingClientRect());
  expect(width / height).toBeCloseTo(2, 1);
  await playground.drag([0.6, 0.2], [0.9, 0.9]);
  await playground.shows('at night AND a dog IN (0.6, 0.2, 0.9, 0.9)');
  await expect(page).toHaveURL(/width=256/);
});

test('an adapter is picked like a word, and goes into the embed code', async ({ page, site }) => {
  const playground = await openStorybook(page, site);
  await playground.button('@reef').click();
  expectNative(await playground.shows('a cow AND @reef'), 'a cow AND @reef', {
    model: 'storybook',
    with: 'reef',
    steps: 2,
  });
  await playground.view('Why this picture');
  await playground.button('Share').click();
  await expect(page.locator('#embed-text')).toHaveValue(/ with="reef" /);
});
