import { AxeBuilder } from '@axe-core/playwright';
import type { Locator, Page } from '@playwright/test';

import { expect, test } from './support/fixtures.ts';

const SOFTWARE = 'WebGPU (software adapter)';

const panel = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true });
const press = (page: Page, name: string): Promise<void> => page.getByRole('button', { name }).click();

async function measure(page: Page, outcome = 'Finished.'): Promise<void> {
  await press(page, 'Measure');
  await expect(page.getByRole('status')).toHaveText(outcome, { timeout: 280_000 });
}

/** No time is held to a limit: the figures need only be there, and agree with each other and with the Markdown. */
async function expectFigures(page: Page, backend: string): Promise<void> {
  const markdown = await page.getByLabel('As Markdown').inputValue();
  const rows = panel(page, backend).locator('tbody tr');
  await expect(rows.getByRole('rowheader')).toHaveText(['1', '3', '8']);
  for (const row of await rows.all()) {
    const cells = await row.locator('th, td').allTextContents();
    const [, step = NaN, picture = NaN, rate = NaN] = cells.map((cell) => parseFloat(cell.replaceAll(',', '')));
    expect(step).toBeGreaterThan(0);
    expect(picture).toBeGreaterThan(step);
    expect((picture * rate) / 1000).toBeCloseTo(1, 1);
    expect(markdown).toContain(`| ${[backend, ...cells].join(' | ')} |`);
  }
}

test('measures both backends, and labels the software adapter as such', async ({ gpuPage, site }) => {
  await gpuPage.goto(site.url('/bench.html'));
  await expect(panel(gpuPage, SOFTWARE)).toContainText('say nothing of a real GPU');
  expect(site.requests.filter((path) => /\.(wasm|safetensors)$/.test(path))).toEqual([]);

  await measure(gpuPage);
  await expectFigures(gpuPage, 'CPU');
  await expectFigures(gpuPage, SOFTWARE);
});

test("with no adapter, it says so and does not pass the CPU's times off as a GPU's", async ({ page, site }) => {
  await page.goto(site.url('/bench.html'));
  await measure(page, 'Finished, but WebGPU could not be measured.');

  await expectFigures(page, 'CPU');
  await expect(panel(page, 'WebGPU')).toContainText('Not measured: this browser has no WebGPU adapter');
  await expect(panel(page, 'WebGPU').getByRole('cell')).toHaveText(Array<string>(9).fill('–'));
  await expect(page.getByLabel('As Markdown')).not.toHaveValue(/\| WebGPU/);
  expect(site.requests).not.toContain('/conjoin-webgpu.wasm');
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});

test('a failed download is named, the next try goes ahead, and stopping keeps its figures', async ({ page, site }) => {
  await page.route('**/scenes.safetensors*', (route) => route.fulfill({ status: 404 }), { times: 1 });
  await page.goto(site.url('/bench.html'));
  await measure(page, 'Nothing could be measured.');
  await expect(panel(page, 'CPU').getByRole('alert')).toContainText('404');

  await press(page, 'Measure');
  await expect(panel(page, 'CPU').getByRole('cell').first()).toContainText('ms');
  await press(page, 'Stop');
  await expect(page.getByRole('status')).toHaveText('Stopped.');
  await expect(page.getByText('Not measured')).toHaveCount(0);
  await expect(page.getByLabel('As Markdown')).toHaveValue(/\| CPU \| 1 \|/);
  await expect(page.getByRole('button', { name: 'Measure' })).toBeFocused();
});
