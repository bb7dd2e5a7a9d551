// The lab's prose: it explains its words, and its exercises have the answers that it gives.
import { expect } from './support/fixtures.ts';
import { press, sandboxTest as test } from './support/lab.ts';

test.use({ viewport: { width: 1280, height: 1100 }, contextOptions: { reducedMotion: 'reduce' } });

test('no term is used, in the prose or in a figure, before it is defined', async ({ page, site }) => {
  await page.goto(site.page('<conjoin-lab></conjoin-lab><script src="/conjoin.js"></script>'));
  const definitions = await page.locator('dfn').evaluateAll((terms) =>
    terms.map((term) => {
      const before = new Range();
      before.setStart(term.getRootNode(), 0);
      before.setEndBefore(term);
      return { term: term.textContent, before: before.toString().replace(/\s+/g, ' ') };
    }),
  );
  const defined = definitions.map(({ term }) => term);
  expect(defined).toEqual(expect.arrayContaining(['score', 'product of experts', 'ratio', 'guidance', 'energy']));
  const usedEarly = definitions.filter(({ term, before }) =>
    new RegExp(`\\b${term.replace(/s$/, '')}`, 'i').test(before),
  );
  expect(usedEarly.map(({ term }) => term)).toEqual([]);
});

test('exercises 1 and 2: opposite pushes cancel, and a repeated one overshoots', async ({ section, panel }) => {
  await section.getByLabel('Expression').fill('a AND NOT a');
  await panel.expectCentre(0, 0);
  await section.getByLabel('Expression').fill('a');
  const once = await panel.centre();
  await section.getByLabel('Expression').fill('a AND a AND a AND a');
  expect((await panel.centre()).x).toBeGreaterThan(once.x + 0.1);
  expect(await panel.number('conjunction')).toBeGreaterThan(0.05);
});

test('exercise 3: the sum is exact once one label is on every cluster', async ({ section, panel }) => {
  await section.getByLabel('Noisy').click();
  for (const [removed, isExact] of [
    [[5, 4], true],
    [[5, 3], true],
    [[4, 3], false],
  ] as const) {
    await press(section, 'Reset');
    for (const cluster of removed) await press(section, `Remove cluster ${cluster}`);
    const distance = await panel.number('conjunction');
    expect(distance < 0.05, `without ${removed.join(' and ')}, the distance is ${distance}`).toBe(isExact);
  }
});

test('exercise 4: parting the entangled clusters mends the aim, but not the sum', async ({ section, panel }) => {
  await section.getByLabel('Entangled').click();
  await section.getByLabel('Cluster 3 y').fill('-2.4');
  expect(await panel.number('conjunction')).toBeGreaterThan(0.2);
  expect(await panel.span('product')).toBeCloseTo(await panel.span('conjunction'), 1);
});
