// The page's side of a model of sentences. It is the same whatever the weights, so one step of training will do.
import { execFileSync } from 'node:child_process';
import type { Page } from '@playwright/test';

import { expect, test } from './support/fixtures.ts';
import { NATIVE } from './support/pictures.ts';
import { expectSound, Playground } from './support/playground.ts';
import type { Site } from './support/site.ts';

async function openStorybook(page: Page, site: Site): Promise<Playground> {
  const file = test.info().outputPath('storybook.safetensors');
  const training = ['--world=storybook', '--steps=1', '--batch=1', '--default-steps=2'];
  execFileSync(NATIVE, ['train', ...training, '--out', file], { stdio: 'pipe' });
  const playground = await Playground.linked(page, site, { expression: 'red', steps: 1 });
  await playground.pick(file);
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
