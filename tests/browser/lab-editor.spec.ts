// Editing the clusters and the expression of the lab's sandbox.
import type { Locator } from '@playwright/test';

import { expect } from './support/fixtures.ts';
import { alertOf, press, sandboxTest as test } from './support/lab.ts';

test.use({ viewport: { width: 1280, height: 1100 }, contextOptions: { reducedMotion: 'reduce' } });

const handleOf = (section: Locator, cluster: number): Locator =>
  section.getByRole('button', { name: `Move cluster ${cluster},` });

const numberIn = async (section: Locator, field: string): Promise<number> =>
  Number(await section.getByLabel(field).inputValue());

/** By shares of the plot's width. It fails if anything covers the handle. */
async function drag(section: Locator, cluster: number, right: number, down: number): Promise<void> {
  const [handle, { mouse }] = [handleOf(section, cluster), section.page()];
  await handle.hover();
  const [from, plot] = [await handle.boundingBox(), await section.locator('.plot').boundingBox()];
  if (!from || !plot) throw new Error('the plot is not shown');
  await mouse.down();
  const [x, y] = [from.x + from.width / 2, from.y + from.height / 2];
  await mouse.move(x + right * plot.width, y + down * plot.width, { steps: 6 });
  await mouse.up();
}

test('the particles follow a dragged cluster, and Reset puts it back', async ({ section, panel }) => {
  await drag(section, 4, 0.1, -0.1);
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
  await tabTo(handleOf(section, 4), 'Shift+Tab');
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
    await expect(panel.root.getByText('Out of date')).toBeVisible();
    await expect(panel.root.getByRole('definition')).toHaveText(['–', '–']);
    await section.getByLabel(field).fill(good);
    await panel.expectCentre(1, 1.4);
    await expect(alertOf(section)).toHaveCount(0);
    await expect(panel.root.getByText('Out of date')).toHaveCount(0);
  }
});

test('a cluster of any width can be dragged and nudged, and the window then takes it in', async ({
  section,
  panel,
}) => {
  for (const std of [1, 40]) {
    await press(section, 'Reset');
    await section.getByLabel('Cluster 4 std').fill(`${std}`);
    await drag(section, 4, 0.25, 0);
    const x = 1 + (1 + 3 * std) / 2;
    expect((await numberIn(section, 'Cluster 4 x')) / x).toBeCloseTo(1, 1);
    expect(await numberIn(section, 'Cluster 4 y')).toBe(1);
    await handleOf(section, 4).press('ArrowUp');
    expect(await numberIn(section, 'Cluster 4 y')).toBeGreaterThan(1);
    await panel.reaches('done');
    const rightEdge = async (part: string): Promise<number> =>
      panel.root
        .locator(part)
        .last()
        .evaluate((it) => it.getBoundingClientRect().right);
    expect(await rightEdge('circle')).toBeLessThan(await rightEdge('.plot'));
  }
});

test('clusters in one place each have a handle that can be dragged', async ({ section, panel }) => {
  await section.getByLabel('Entangled').click();
  for (let added = 0; added < 3; added++) await press(section, 'Add a cluster');
  for (let cluster = 1; cluster <= 7; cluster++) await handleOf(section, cluster).click();
  await expect(panel.root.getByText('a ×2 + b ×2')).toBeVisible();
  await drag(section, 2, 0, 0.2);
  await drag(section, 6, -0.2, 0);
  const fields = ['2 x', '2 y', '3 x', '3 y', '5 x', '6 x', '7 x'].map((field) =>
    numberIn(section, `Cluster ${field}`),
  );
  expect(await Promise.all(fields)).toEqual([1, -1, 1, 0, 0, -1, 0].map((at) => expect.closeTo(at, 1)));
});

test('a double click adds or removes one cluster', async ({ section, panel }) => {
  const handles = panel.root.locator('.handles button');
  await section.getByRole('button', { name: 'Add a cluster' }).dblclick();
  await expect(handles).toHaveCount(5);
  await section.getByRole('button', { name: 'Remove cluster 1' }).dblclick();
  await expect(handles).toHaveCount(4);
  await expect(section.getByLabel('Cluster 1 labels')).toHaveValue('b');
});

test('Undo and Redo, and their keys, cover every edit', async ({ page, section, panel }) => {
  const shown = (): Promise<string> =>
    section
      .locator('input:not([type=radio], [type=file]), [value]:checked')
      .evaluateAll((inputs: HTMLInputElement[]) => inputs.map(({ value }) => value).join('|'));
  const edits = [
    () => drag(section, 4, 0.1, 0),
    () => section.getByLabel('Cluster 1 labels').pressSequentially('new'),
    () => section.getByLabel('Expression').fill('new'),
    () => press(section, 'Add a cluster'),
    () => press(section, 'Remove cluster 2'),
    () => press(section, 'Reset'),
    () => section.getByLabel('Noisy').click(),
  ];
  const states = [await shown()];
  for (const edit of edits) {
    await edit();
    states.push(await shown());
  }
  for (const [index, state] of states.slice(0, -1).reverse().entries()) {
    await (index % 2 ? press(section, 'Undo') : page.keyboard.press('ControlOrMeta+z'));
    expect(await shown()).toBe(state);
  }
  await expect(section.getByRole('button', { name: 'Undo' })).toBeDisabled();
  await panel.expectCentre(1, 1);
  for (const [index, state] of states.slice(1).entries()) {
    await (index % 2 ? press(section, 'Redo') : page.keyboard.press('ControlOrMeta+Shift+z'));
    expect(await shown()).toBe(state);
  }
});

test('the right answer follows the logic of the expression, and says when there is none', async ({
  section,
  panel,
}) => {
  const remark = panel.root.getByRole('status');
  for (const impossible of ['a AND NOT a', 'b AND a :2 AND NOT a', 'MEAN(a, NOT a)', '(a OR b) AND NOT a AND NOT b']) {
    await section.getByLabel('Expression').fill(impossible);
    expect(await panel.text('conjunction'), impossible).toBe('there is none');
    await expect(remark).toContainText('No cluster fits this expression');
    expect(await panel.span('conjunction')).toBe(0);
  }
  await section.getByLabel('Expression').fill('a OR b');
  expect(await panel.text('product')).toBe('not defined');
  expect(await panel.span('conjunction')).toBeGreaterThan(3.4);
  await expect(remark).toBeEmpty();

  await section.getByLabel('Expression').fill('a AND b');
  await press(section, 'Remove cluster 4');
  expect(await panel.text('conjunction')).toBe('there is none');
});

test('after a relabelling, the message says which label is gone and which there are', async ({ section, panel }) => {
  await section.getByLabel('Cluster 3 labels').fill('cat');
  await section.getByLabel('Cluster 4 labels').fill('cat, b');
  await expect(alertOf(section)).toHaveText(/a.* is not a label in this mixture: its labels are b, cat/);
  await section.getByLabel('Expression').fill('cat AND b');
  await panel.expectCentre(1, 1);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 360, height: 480 }, contextOptions: { reducedMotion: 'no-preference' } });

  test('errors and readings do not wait for a plot that has scrolled away', async ({ section, panel }) => {
    const plot = panel.root.locator('.plot');
    const scrollTo = (part: Locator) => part.evaluate((it) => it.scrollIntoView({ block: 'start' }));
    await scrollTo(panel.root.locator('.readings'));
    await section.getByLabel('Noisy').click();
    await expect(plot).not.toBeInViewport();
    expect(await panel.number('product')).toBeCloseTo(0.33, 1);

    for (const [field, bad, good] of [
      ['Expression', 'zebra', 'a'],
      ['Cluster 5 weight', '0', '2'],
      ['Cluster 1 std', '', '0.2'],
    ] as const) {
      await scrollTo(section.getByLabel(field));
      await section.getByLabel(field).fill(bad);
      await expect(alertOf(section)).toBeInViewport({ ratio: 1 });
      await expect(plot).not.toBeInViewport();
      await section.getByLabel(field).fill(good);
      await expect(alertOf(section)).toHaveCount(0);
    }
  });
});
