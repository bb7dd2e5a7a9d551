// The lab's last figure is the evaluation's output. These tests hold no number of their own.
import { readFileSync } from 'node:fs';

import { expect, test } from './support/fixtures.ts';
import { openSection } from './support/lab.ts';

interface Row {
  family: string;
  concepts: number;
  method: string;
  accuracy: number;
  interval: number[];
  once: number;
  onceInterval: number[];
}

const { tasks, rows } = JSON.parse(
  readFileSync(new URL('../../docs/results/scenes/results.json', import.meta.url), 'utf8'),
) as { tasks: number; rows: Row[] };

const CHARTS = {
  Relations: ['relations lenient', 'relations strict', 'only strict'],
  Positions: ['positions lenient'],
  Objects: ['unplaced lenient', 'unplaced strict'],
};

test('each bar is its row of the results, by both counts', async ({ page, site }) => {
  const section = await openSection(page, site, 'results');
  await expect(section.getByText(`Each bar is ${tasks} tasks`)).toBeVisible();
  await expect(section.getByLabel('Relations')).toBeChecked();
  for (const [view, charts] of Object.entries(CHARTS)) {
    await section.getByLabel(view).click();
    expect(await section.getByRole('table').count()).toBe(charts.length);
    for (const chart of charts) {
      const own = rows.filter(({ family }) => chart.startsWith(`${family} `));
      const lines = section.locator(`[data-chart="${chart}"] tr`);
      await expect(lines).toHaveCount(own.length);
      for (const row of own) {
        const [share, interval] = chart.endsWith('strict')
          ? [row.once, row.onceInterval]
          : [row.accuracy, row.interval];
        const line = lines.filter({ hasText: new RegExp(`^${row.concepts} concepts?\\*?${row.method}`) });
        await expect(line).toContainText(`${(100 * share).toFixed(1)}%`);
        const drawn = await line.locator('svg').evaluate((track) => {
          const { left, width } = track.getBoundingClientRect();
          const [bar, whisker] = [...track.querySelectorAll('.bar, .interval')].map((it) => it.getBoundingClientRect());
          return [bar?.right, whisker?.left, whisker?.right].map((x = NaN) => (x - left) / width);
        });
        expect(drawn).toEqual([share, ...interval].map((at) => expect.closeTo(at, 1.7)));
      }
    }
  }
});

test('the results bear out what the article says of them', () => {
  const cells = (family: string, method: string): Row[] =>
    rows.filter((it) => it.family === family && it.method === method);
  const summed = cells('relations', 'sum');
  const most = summed.at(-1);
  const beside = (family: string): Row | undefined =>
    cells(family, 'joint').find((it) => it.concepts === most?.concepts);
  const [joint, only] = [beside('relations'), beside('only')];
  if (!most || !joint || !only) throw new Error('the results have no `sum` and `joint` rows on the same relations');
  const expectAbove = ([low = NaN]: number[], [, high = NaN]: number[], claim: string): void =>
    expect(low, claim).toBeGreaterThan(high);

  expectAbove(most.interval, most.onceInterval, 'summed relations get there with copies');
  expectAbove(summed[0]?.onceInterval ?? [], most.onceInterval, 'more relations do worse');
  expect(joint.interval[0], 'asked jointly, the relations hold no more surely').toBeLessThan(most.interval[1] ?? NaN);
  expectAbove(joint.interval, joint.onceInterval, 'but there are still copies');
  const summedOnly = cells('only', 'sum').find(({ concepts }) => concepts === most.concepts);
  expectAbove(only.onceInterval, summedOnly?.onceInterval ?? [], 'with ONLY, joint is far ahead of the sum');
  const positions = cells('positions', 'sum').find(({ concepts }) => concepts === most.concepts);
  expectAbove(positions?.interval ?? [], most.interval, 'summed positions hold up');
});
