// What is done in the lab is never lost: files, reloads and other tabs.
import { readFileSync } from 'node:fs';
import type { Locator } from '@playwright/test';

import { expect } from './support/fixtures.ts';
import { alertOf, LabPanel, openSection, press, sandboxTest as test, saved, slide } from './support/lab.ts';

test.use({ viewport: { width: 1280, height: 1100 }, contextOptions: { reducedMotion: 'reduce' } });

const VERSION_1 = readFileSync(new URL('../fixtures/version-1/mixture.json', import.meta.url), 'utf8');

async function pick(section: Locator, name: string, contents: string | Buffer): Promise<void> {
  const [chooser] = await Promise.all([section.page().waitForEvent('filechooser'), press(section, 'Open file')]);
  await chooser.setFiles({ name, mimeType: 'application/json', buffer: Buffer.from(contents) });
}

test('a saved mixture opens again with its expression, and markup in a label stays text', async ({
  section,
  panel,
}) => {
  const markup = '<img src=x onerror=alert(1)>';
  await section.getByLabel('Cluster 4 x').fill('1.5');
  await section.getByLabel('Cluster 1 labels').fill(markup);
  await expect(panel.root.getByText(markup)).toBeVisible();
  await expect(section.locator('img')).toHaveCount(0);

  await section.getByLabel('Cluster 2 labels').fill('b, "one, two"');
  await section.getByLabel('Expression').fill('a AND NOT "one, two" :0 AND b');
  const { bytes } = await saved(section, 'Save file');
  expect(JSON.parse(bytes.toString())).toMatchObject({ version: 2, components: { 1: { labels: ['b', 'one, two'] } } });
  await press(section, 'Reset');
  await panel.expectCentre(1, 1);
  await pick(section, 'saved.json', bytes);
  await expect(section.getByLabel('Your file')).toBeChecked();
  await expect(section.getByLabel('Cluster 1 labels')).toHaveValue(markup);
  await expect(section.getByLabel('Cluster 2 labels')).toHaveValue('b, "one, two"');
  await expect(section.getByLabel('Expression')).toHaveValue('a AND NOT "one, two" :0 AND b');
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
  await expect(alertOf(section)).toContainText(/notes\.json was not opened: .*0 clusters/);
  await pick(section, 'latin.json', Buffer.from('{"components": [{"labels": ["é"]}]}', 'latin1'));
  await expect(alertOf(section)).toContainText('not UTF-8');
  await drop('page.html', '<html>');
  await expect(alertOf(section)).toContainText('page.html was not opened');
  await panel.expectCentre(1.5, 1);

  await drop('plain.json', '{"components": [{"mean": [-1, 0.5], "std": 0.2, "weight": 1}]}');
  await expect(section.getByLabel('Your file')).toBeChecked();
  await panel.expectCentre(-1, 0.5);
  await expect(alertOf(section)).toHaveCount(0);
});

test('a mixture that would not open again is not saved', async ({ page, section, panel }) => {
  const downloads: string[] = [];
  page.on('download', (download) => downloads.push(download.suggestedFilename()));
  for (const [field, bad, cause] of [
    ['Cluster 2 weight', '0', 'in cluster 2, weight 0 must be above 0'],
    ['Cluster 3 std', '1e-60', 'in cluster 3, std 0 must be above 0'],
    ['Cluster 1 x', '20000', 'in cluster 1, mean'],
    ['Cluster 4 y', '', 'y of cluster 4 must be a number'],
  ] as const) {
    await section.getByLabel(field).fill(bad);
    await press(section, 'Save file');
    await expect(section.getByText(`The file was not saved: ${cause}`)).toBeVisible();
    await press(section, 'Undo');
  }
  await panel.reaches('done');
  await saved(section, 'Save file');
  expect(downloads).toEqual(['mixture.json']);
});

test('a file of version 1 opens as Windows saves it, and Undo brings back what it replaced', async ({
  section,
  panel,
}) => {
  await pick(section, 'first.json', `\ufeff${VERSION_1.replaceAll('\n', '\r\n')}`);
  await expect(section.getByLabel('Your file')).toBeChecked();
  await expect(section.getByLabel('Expression')).toHaveValue('a AND b');
  await expect(section.getByLabel('Cluster 3 weight')).toHaveValue('4');
  expect(await panel.number('product')).toBeGreaterThan(0.25);

  await section.getByLabel('Cluster 3 weight').fill('7');
  await pick(section, 'second.json', VERSION_1);
  await expect(section.getByLabel('Cluster 3 weight')).toHaveValue('4');
  await press(section, 'Undo');
  await expect(section.getByLabel('Cluster 3 weight')).toHaveValue('7');
});

test('a reload keeps every edit, sound or not, the opened file, and each figure’s settings', async ({
  page,
  site,
  section,
  panel,
}) => {
  await section.getByLabel('Cluster 4 x').fill('1.5');
  await pick(section, 'mine.json', VERSION_1);
  await section.getByLabel('Cluster 5 std').fill('');
  await section.getByLabel('Expression').fill('a AND');
  await section.getByLabel('Smooth').click();
  const noise = page.locator('#independence').getByRole('slider').first();
  await noise.scrollIntoViewIfNeeded();
  await slide(noise, 1);

  await page.goto('about:blank');
  await openSection(page, site, 'flow');
  await section.getByText('Edit the clusters').click();
  await expect(noise).toHaveValue('1');
  for (const option of ['Your file', 'Smooth']) await expect(section.getByLabel(option)).toBeChecked();
  await expect(section.getByLabel('Expression')).toHaveValue('a AND');
  await expect(alertOf(section)).toHaveText('std of cluster 5 must be a number');
  await press(section, 'Reset');
  await expect(section.getByLabel('Cluster 5 std')).toHaveValue('0.15');
  await section.getByLabel('Independent').click();
  await panel.expectCentre(1.5, 1);
});

test('two tabs share their edits, and two elements keep theirs apart', async ({ page, context, site }) => {
  const lab = '<conjoin-lab section="flow" figure-only></conjoin-lab>';
  const [url, other] = [site.page(`${lab}${lab}<script src="/conjoin.js"></script>`), await context.newPage()];
  for (const tab of [page, other]) await tab.goto(url);
  await other.getByLabel('Expression').first().fill('a');
  await expect(page.getByLabel('Expression').first()).toHaveValue('a');
  await page.getByLabel('Expression').last().fill('b');
  await page.reload();
  await expect(page.getByLabel('Expression').first()).toHaveValue('a');
  await expect(page.getByLabel('Expression').last()).toHaveValue('b');
});

test('where the browser stores nothing, the lab works and says so', async ({ page, site }) => {
  await page.addInitScript(() => {
    Storage.prototype.getItem = Storage.prototype.setItem = () => {
      throw new DOMException('Access is denied', 'SecurityError');
    };
  });
  const section = await openSection(page, site, 'flow');
  await section.getByText('Edit the clusters').click();
  await section.getByLabel('Cluster 4 x').fill('1.5');
  await new LabPanel(section, 'sandbox').expectCentre(1.5, 1);
  await expect(alertOf(section)).toContainText('will not keep your edits');
});
