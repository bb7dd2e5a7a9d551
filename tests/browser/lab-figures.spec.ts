// Each figure, driven by mouse, shows what the article says of it.
import { readFileSync } from 'node:fs';

import { expect, test } from './support/fixtures.ts';
import { LabPanel, openSection, slide } from './support/lab.ts';

test.use({ viewport: { width: 1280, height: 800 }, contextOptions: { reducedMotion: 'reduce' } });

test('the sum is right on one mixture, misses its aim on one, and aims wrong on one', async ({ page, site }) => {
  const section = await openSection(page, site, 'flow');
  const panel = new LabPanel(section, 'sandbox');
  await panel.expectCentre(1, 1);
  expect(await panel.number('conjunction')).toBeLessThan(0.04);
  expect(await panel.number('product')).toBeLessThan(0.04);
  // 98% of a round Gaussian is within 2.8 standard deviations.
  expect(await panel.span('conjunction')).toBeCloseTo(2 * 2.8 * 0.3, 1);

  await section.getByLabel('Noisy').click();
  expect(await panel.number('product')).toBeGreaterThan(0.25);
  expect(await panel.text('conjunction')).toBe(await panel.text('product'));

  await section.getByLabel('Entangled').click();
  expect(await panel.number('conjunction')).toBeGreaterThan(0.6);
  expect(await panel.number('product')).toBeLessThan(0.15);
  expect((await panel.span('product')) - (await panel.span('conjunction'))).toBeGreaterThan(1.7);
});

test('the sampler and the seed change the particles, but not where they go', async ({ page, site }) => {
  const section = await openSection(page, site, 'flow');
  const panel = new LabPanel(section, 'sandbox');
  await panel.reaches('done');
  const seen = new Set([await panel.pixels()]);
  for (const control of [section.getByLabel('Smooth'), section.getByRole('button', { name: 'Run again' })]) {
    await control.click();
    await panel.expectCentre(1, 1);
    seen.add(await panel.pixels());
  }
  expect(seen.size).toBe(3);
});

test('the ratio is flat always, only without noise, or never', async ({ page, site }) => {
  const section = await openSection(page, site, 'independence');
  const independent = new LabPanel(section, 'independent');
  const noisy = new LabPanel(section, 'noisy');
  const entangled = new LabPanel(section, 'entangled');
  for (const [sigma, ofNoisy] of [
    [0.6, 'low'],
    [1.5, 'low'],
    [0, 'neutral'],
  ] as const) {
    await slide(section.getByRole('slider'), sigma);
    expect(await independent.text('ratio')).toBe('1.00, flat');
    expect(await independent.heatAt(1, 1)).toBe('neutral');
    expect(await noisy.heatAt(1, 0)).toBe(ofNoisy);
    expect(await noisy.text('ratio')).toMatch(sigma === 0 ? 'flat' : ' to ');
    expect(await entangled.heatAt(1, 0)).toBe('low');
    expect(await entangled.text('ratio')).toContain(' to ');
  }
  expect(await entangled.heatAt(-1, 0)).toBe('neutral');
});

test('a larger weight overshoots, and the mean is the sum at half the weight', async ({ page, site }) => {
  const section = await openSection(page, site, 'weights');
  const [sum, mean] = [new LabPanel(section, 'sum', 3.6), new LabPanel(section, 'mean', 3.6)];
  await sum.expectCentre(1, 1);
  expect(await sum.number('conjunction')).toBeLessThan(0.05);
  expect((await mean.centre()).x).toBeLessThan(0.8);
  const exact = await sum.pixels();

  await slide(section.getByRole('slider'), 2);
  await mean.reaches('done');
  expect((await mean.pixels()) === exact).toBe(true);

  await slide(section.getByRole('slider'), 6);
  expect((await sum.centre()).x).toBeGreaterThan(1.35);
  expect(await sum.number('product')).toBeGreaterThan(0.2);
  expect(await sum.span('product')).toBeLessThan(await sum.span('conjunction'));

  const before = await sum.pixels();
  await section.getByRole('button', { name: 'Run again' }).click();
  expect((await sum.centre()).x).toBeGreaterThan(1.35);
  expect((await sum.pixels()) === before).toBe(false);
});

test('a rotational error has a curl, and sweeps the samples the same way round', async ({ page, site }) => {
  const section = await openSection(page, site, 'curl');
  const [map, flow] = [new LabPanel(section, 'curl'), new LabPanel(section, 'swirled')];
  for (const sign of [1, -1]) {
    await slide(section.getByRole('slider'), 3 * sign);
    expect(await map.heatAt(0, 0)).toBe(sign > 0 ? 'high' : 'low');
    expect(sign * (await map.number('curl'))).toBeGreaterThan(5);
    const { x, y } = await flow.centre();
    expect(sign * (y - x)).toBeGreaterThan(0.4);
  }
  await slide(section.getByRole('slider'), 0);
  expect(await map.text('curl')).toBe('0.00');
  expect(await map.heatAt(0, 0)).toBe('none');
  await flow.expectCentre(1, 1);
});

test('correctors cut the bias that noise causes, but cannot mend a wrong target', async ({ page, site }) => {
  const section = await openSection(page, site, 'noise');
  const panel = new LabPanel(section, 'corrected');
  const bias = async (): Promise<number> => (await panel.number('share')) - 50;
  const [plain, plainPasses, plainCentre] = [await bias(), await panel.number('passes'), await panel.centre()];
  expect(Math.abs(plain - 25)).toBeLessThan(4);

  await section.getByLabel('Langevin').click();
  expect(Math.abs((await bias()) / plain - 0.5)).toBeLessThan(0.15);
  expect((await panel.number('passes')) / plainPasses).toBeCloseTo(5, 1);

  await section.getByLabel('Feynman-Kac').click();
  expect(Math.abs(await bias()) / plain).toBeLessThan(0.3);
  expect((await panel.centre()).x).toBeLessThan(plainCentre.x / 2);

  await section.getByLabel('Entangled').click();
  expect(await panel.number('product')).toBeLessThan(0.08);
  expect(await panel.number('conjunction')).toBeGreaterThan(0.5);
});

test('one scene comes out right from positions, and often wrong from relations', async ({ page, site }) => {
  const section = await openSection(page, site, 'relations');
  const [positions, relations] = [new LabPanel(section, 'positions'), new LabPanel(section, 'relations')];
  const [flat, uneven] = [new LabPanel(section, 'positions-map'), new LabPanel(section, 'relations-map')];
  await positions.expectCentre(-1.5, -0.5);
  expect(await positions.number('share')).toBe(100);
  await expect(positions.root.locator('.scene:not(.wrong)')).toHaveCount(12);
  expect(Math.abs((await relations.number('share')) - 75)).toBeLessThan(4);
  await expect(relations.root.locator('.scene.wrong')).not.toHaveCount(0);

  await slide(section.getByRole('slider'), 4);
  expect(await relations.number('share')).toBeGreaterThan(98);

  await uneven.reaches('waiting');
  await section.getByLabel('Ratio at noise').click();
  expect(await flat.text('ratio')).toBe('1.00, flat');
  expect(await uneven.heatAt(-0.5, 0)).toBe('low');
});

test('the last figure is the evaluation’s output, with grounded figures apart', async ({ page, site }) => {
  const { tasks, rows } = JSON.parse(
    readFileSync(new URL('../../docs/results/scenes/results.json', import.meta.url), 'utf8'),
  ) as { tasks: number; rows: { family: string; method: string; accuracy: number; interval: [number, number] }[] };
  const section = await openSection(page, site, 'results');
  await expect(section.getByText(`${tasks} tasks for each bar`)).toBeVisible();
  await expect(section.getByRole('row')).toHaveCount(rows.filter(({ method }) => method === 'sum').length);

  await section.getByLabel('Also grounded').click();
  await expect(section.getByText('laid out by a solver, not learned')).toBeVisible();
  await expect(section.getByRole('row')).toHaveCount(rows.length);
  for (const family of new Set(rows.map((row) => row.family))) {
    for (const [index, row] of rows.filter((it) => it.family === family).entries()) {
      const line = section.locator(`[data-family="${family}"] tr`).nth(index);
      await expect(line).toContainText(`${(100 * row.accuracy).toFixed(1)}%`);
      await expect(line).toContainText(row.method === 'sum' ? 'concept' : 'grounded');
      const drawn = await line.locator('.track').evaluate((track) => {
        const { left, width } = track.getBoundingClientRect();
        const [bar, interval] = [...track.children].map((mark) => mark.getBoundingClientRect());
        return [bar?.right, interval?.left, interval?.right].map((x = NaN) => (x - left) / width);
      });
      expect(drawn).toEqual([row.accuracy, ...row.interval].map((share) => expect.closeTo(share, 1.7)));
    }
  }
});
