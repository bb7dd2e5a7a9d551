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
  once?: number | null;
  onceInterval?: number[] | null;
}

const { tasks, rows } = JSON.parse(
  readFileSync(new URL('../../docs/results/scenes/results.json', import.meta.url), 'utf8'),
) as { tasks: number; rows: Row[] };

test('each bar is its row of the results, by both counts', async ({ page, site }) => {
  const section = await openSection(page, site, 'results');
  await expect(section.getByText(`Each bar is ${tasks} tasks`)).toBeVisible();
  await expect(section.getByLabel('Relations')).toBeChecked();
  for (const option of await section.getByRole('radio').all()) {
    await option.click();
    const family = await option.getAttribute('value');
    const bars = rows
      .filter((row) => row.family === family)
      .flatMap((row) => [
        { ...row, chart: 'lenient', shares: [row.accuracy, ...row.interval] },
        ...(row.onceInterval ? [{ ...row, chart: 'strict', shares: [row.once ?? NaN, ...row.onceInterval] }] : []),
      ]);
    await expect(section.getByRole('row')).toHaveCount(bars.length);
    for (const { chart, concepts, method, shares } of bars) {
      const hasText = new RegExp(`^${concepts} concepts?${method}\\d`);
      const line = section.locator(`[data-chart="${chart}"] tr`, { hasText });
      await expect(line).toContainText(`${(100 * (shares[0] ?? NaN)).toFixed(1)}%`);
      const drawn = await line.locator('svg').evaluate((track) => {
        const { left, width } = track.getBoundingClientRect();
        const [bar, interval] = [...track.querySelectorAll('.bar, .interval')].map((it) => it.getBoundingClientRect());
        return [bar?.right, interval?.left, interval?.right].map((x = NaN) => (x - left) / width);
      });
      expect(drawn).toEqual(shares.map((share) => expect.closeTo(share, 1.7)));
    }
  }
});
