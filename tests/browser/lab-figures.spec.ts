// Each figure, driven by mouse, shows what the article says of it.
import { expect, test } from './support/fixtures.ts';
import { LabPanel, openSection, press, slide } from './support/lab.ts';

test.use({ viewport: { width: 1280, height: 800 }, contextOptions: { reducedMotion: 'reduce' } });

test('the opening figure finds the clusters that are asked for', async ({ page, site }) => {
  const section = await openSection(page, site, 'opening');
  const panel = new LabPanel(section, 'opening');
  for (const [wish, x, y] of [
    ['Anything', 0, 0],
    ['a', 1, 0],
    ['b', 0, 1],
    ['a and b', 1, 1],
  ] as const) {
    await section.getByLabel(wish, { exact: true }).click();
    await panel.expectCentre(x, y);
  }
});

test('one push points right and one up, and each fades where its label holds', async ({ page, site }) => {
  const section = await openSection(page, site, 'score');
  const arrowsOf = async (key: string): Promise<{ right: number; up: number }[]> => {
    const panel = new LabPanel(section, key);
    await panel.reaches('done');
    const path = (await panel.root.locator('.arrows').getAttribute('d')) ?? '';
    return [...path.matchAll(/M[^l]+l(\S+) ([^m]+)/g)].map(([, x, y]) => ({ right: Number(x), up: -Number(y) }));
  };
  const [a, b, total] = [await arrowsOf('push-a'), await arrowsOf('push-b'), await arrowsOf('total')];
  expect([a.length, b.length]).toEqual([100, 100]);
  expect(a.every(({ right, up }) => right >= 0 && Math.abs(up) < 0.1)).toBe(true);
  expect(b.every(({ right, up }) => up >= 0 && Math.abs(right) < 0.1)).toBe(true);
  expect(a[0]?.right).toBeGreaterThan(30);
  expect(a[9]?.right).toBeLessThan(1);
  for (const [cell, { right, up }] of total.entries()) {
    const [x, y] = [((cell % 10) - 4.5) / 2, (4.5 - Math.floor(cell / 10)) / 2];
    expect(Math.atan2(up, right)).toBeCloseTo(Math.atan2(1 - y, 1 - x), 1);
  }
});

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

test('on summed energies the particles stay where they start', async ({ page, site }) => {
  const section = await openSection(page, site, 'baseline');
  const [diffusion, energies] = [new LabPanel(section, 'diffusion'), new LabPanel(section, 'energies')];
  expect(Math.abs((await diffusion.number('share')) - 75)).toBeLessThan(4);
  expect(await energies.number('share')).toBeLessThan(30);
  await slide(section.getByRole('slider'), 2);
  expect(await energies.number('share')).toBeGreaterThan(90);

  // From the middle the shares come out even, and what is left is that the paper's heaps are too narrow.
  await slide(section.getByRole('slider'), 0);
  const tooNarrow = await energies.number('conjunction');
  await section.getByLabel('− E').click();
  expect(await energies.number('conjunction')).toBeLessThan(tooNarrow / 2);
  await slide(section.getByRole('slider'), -2);
  expect(await energies.number('share')).toBeLessThan(10);

  const before = await energies.pixels();
  await press(section, 'Run again');
  await energies.reaches('done');
  expect((await energies.pixels()) === before).toBe(false);
});

test('NOT and OR miss the right answer by the sum, and find it by logic', async ({ page, site }) => {
  const section = await openSection(page, site, 'logic');
  const [sum, logic] = [new LabPanel(section, 'sum'), new LabPanel(section, 'logic')];
  for (const expression of ['a AND NOT b', 'NOT a', 'a OR b']) {
    await section.getByLabel(expression, { exact: true }).click();
    expect(await sum.number('conjunction'), expression).toBeGreaterThan(0.15);
    expect(await logic.number('conjunction'), expression).toBeLessThan(0.07);
  }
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

  await section.getByLabel('Ratio at noise').click();
  expect(await flat.text('ratio')).toBe('1.00, flat');
  expect(await uneven.heatAt(-0.5, 0)).toBe('low');
});
