import { readFileSync } from 'node:fs';
import type { Locator } from '@playwright/test';

import { expect, test as base } from './support/fixtures.ts';
import { LabPanel, openSection } from './support/lab.ts';

const test = base.extend<{ section: Locator; panel: LabPanel }>({
  section: async ({ page, site }, use) => use(await openSection(page, site, 'flow')),
  panel: async ({ section }, use) => {
    const panel = new LabPanel(section, 'sandbox');
    await section.getByText('Edit the clusters').click();
    await panel.reaches('done');
    await use(panel);
  },
});

test.use({ viewport: { width: 1280, height: 1000 }, contextOptions: { reducedMotion: 'reduce' } });

const press = (section: Locator, name: string): Promise<void> => section.getByRole('button', { name }).click();
const alertOf = (section: Locator): Locator => section.getByRole('alert').filter({ hasText: /./ });

async function pick(section: Locator, name: string, contents: string | Buffer): Promise<void> {
  const [chooser] = await Promise.all([section.page().waitForEvent('filechooser'), press(section, 'Open file')]);
  await chooser.setFiles({ name, mimeType: 'application/json', buffer: Buffer.from(contents) });
}

test('the particles follow a dragged cluster, and Reset puts it back', async ({ page, section, panel }) => {
  const plot = await panel.root.locator('.plot').boundingBox();
  if (!plot) throw new Error('the plot is not shown');
  await section.getByRole('button', { name: /^Move cluster 4/ }).hover();
  await page.mouse.down();
  await page.mouse.move(plot.x + 0.8 * plot.width, plot.y + 0.2 * plot.height, { steps: 12 });
  await page.mouse.up();
  await panel.expectCentre(1.5, 1.5);
  expect(Number(await section.getByLabel('Cluster 4 x').inputValue())).toBeCloseTo(1.5, 1);

  await section.getByLabel('Noisy').click();
  await section.getByLabel('Independent').click();
  await panel.expectCentre(1.5, 1.5);
  await press(section, 'Reset');
  await panel.expectCentre(1, 1);
});

test('the keyboard alone moves, relabels, adds and removes clusters', async ({ page, section, panel }) => {
  const tabTo = async (control: Locator, key = 'Tab'): Promise<void> => {
    for (let presses = 0; presses < 50 && !(await control.evaluate((it) => it.matches(':focus'))); presses++) {
      await page.keyboard.press(key);
    }
    await expect(control).toBeFocused();
  };
  await tabTo(section.getByRole('button', { name: /^Move cluster 4/ }), 'Shift+Tab');
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press('ArrowRight');
  await panel.expectCentre(1.4, 1);

  await tabTo(section.getByRole('button', { name: 'Add a cluster' }));
  await page.keyboard.press('Enter');
  await expect(section.getByLabel('Cluster 5 x')).toBeFocused();
  await tabTo(section.getByLabel('Cluster 5 labels'));
  await page.keyboard.type('a, new one');
  await tabTo(section.getByLabel('Expression'), 'Shift+Tab');
  await page.keyboard.type('new one');
  await panel.expectCentre(0, 0);

  await tabTo(section.getByRole('button', { name: 'Remove cluster 5' }));
  await page.keyboard.press('Enter');
  await expect(section.getByRole('button', { name: 'Add a cluster' })).toBeFocused();
  await expect(alertOf(section)).toContainText('new');
  await expect(panel.root.locator('.handles button')).toHaveCount(4);
});

test('a bad edit names its cause, and keeps the figure and every other edit', async ({ section, panel }) => {
  await section.getByLabel('Cluster 4 y').fill('1.4');
  await panel.expectCentre(1, 1.4);
  const figure = await panel.pixels();
  for (const [field, bad, good, message] of [
    ['Cluster 2 std', '-1', '0.3', 'in cluster 2, std -1 must be above 0'],
    ['Cluster 3 weight', '', '1', 'weight of cluster 3 must be a number'],
    ['Expression', 'a AND zebra', 'a AND b', 'zebra'],
  ] as const) {
    await section.getByLabel(field).fill(bad);
    await expect(alertOf(section)).toContainText(message);
    await expect(section.getByLabel(field)).toHaveValue(bad);
    expect((await panel.pixels()) === figure).toBe(true);
    await section.getByLabel(field).fill(good);
    await panel.expectCentre(1, 1.4);
    await expect(alertOf(section)).toHaveCount(0);
  }
});

test('an expression with no exact target is sampled, and its readings say so', async ({ section, panel }) => {
  await section.getByLabel('Expression').fill('a OR b');
  expect(await panel.text('product')).toBe('not defined');
  expect((await panel.centre()).x).toBeGreaterThan(0.2);
  expect(await panel.span('product')).toBe(0);

  await section.getByLabel('Expression').fill('a AND b');
  await press(section, 'Remove cluster 4');
  expect(await panel.text('conjunction')).toBe('no such cluster');
});

test('a saved mixture opens again, and markup in a label stays text', async ({ page, section, panel }) => {
  const markup = '<img src=x onerror=alert(1)>';
  await section.getByLabel('Cluster 4 x').fill('1.5');
  await section.getByLabel('Cluster 1 labels').fill(markup);
  await expect(panel.root.getByText(markup)).toBeVisible();
  await expect(section.locator('img')).toHaveCount(0);

  const [download] = await Promise.all([page.waitForEvent('download'), press(section, 'Save file')]);
  await press(section, 'Reset');
  await panel.expectCentre(1, 1);
  await pick(section, 'saved.json', readFileSync(await download.path()));
  await expect(section.getByLabel('Your file')).toBeChecked();
  await expect(section.getByLabel('Cluster 1 labels')).toHaveValue(markup);
  await section.getByLabel('Expression').fill('a AND b');
  await panel.expectCentre(1.5, 1);
});

test('a wrong file, picked or dropped, gives a message and loses nothing', async ({ page, section, panel }) => {
  const drop = async (name: string, text: string): Promise<void> => {
    const dataTransfer = await page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await panel.root.dispatchEvent('drop', { dataTransfer });
  };
  await section.getByLabel('Cluster 4 x').fill('1.5');
  await pick(section, 'notes.json', '{"components": []}');
  await expect(alertOf(section)).toContainText(/notes\.json was not opened: .*0 components/);
  await drop('page.html', '<html>');
  await expect(alertOf(section)).toContainText('page.html was not opened');
  await panel.expectCentre(1.5, 1);

  await drop('plain.json', '{"components": [{"mean": [-1, 0.5], "std": 0.2, "weight": 1}]}');
  await expect(section.getByLabel('Your file')).toBeChecked();
  await panel.expectCentre(-1, 0.5);
  await expect(alertOf(section)).toHaveCount(0);
});
