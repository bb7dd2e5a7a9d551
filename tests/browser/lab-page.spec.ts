// The lab as a page and as an element: layout, access, motion, and when it computes.
import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';

import { expect, test } from './support/fixtures.ts';
import { LabPanel, saved } from './support/lab.ts';
import type { Site } from './support/site.ts';

const embed = (page: Page, site: Site, body: string) =>
  page.goto(site.page(`${body}<script src="/conjoin.js"></script>`));

/** Records each text that the plot's noise label and first distance take. */
async function watchFrames(panel: LabPanel): Promise<() => Promise<{ noise: string[]; distances: string[] }>> {
  const seen = await panel.root.evaluateHandle((root) => {
    const record = (selector: string): string[] => {
      const texts: string[] = [];
      const node = root.querySelector(selector) ?? root;
      new MutationObserver(() => texts.push(node.textContent)).observe(node, { childList: true });
      return texts;
    };
    return { noise: record('.corner'), distances: record('dd') };
  });
  return () => seen.jsonValue();
}

for (const [width, height] of [
  [360, 640],
  [1920, 1080],
] as const) {
  test(`at ${width} px the page fits, and axe finds nothing in light or dark`, async ({ page, site }) => {
    await page.emulateMedia({ reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height });
    await page.goto(site.url('/lab.html'));
    await expect(page.locator('.plot').first()).toBeInViewport({ ratio: 0.9 });

    for (const panel of await page.locator('.panel:has(.plot:visible)').all()) {
      await panel.locator('.plot').scrollIntoViewIfNeeded();
      await expect(panel).toHaveAttribute('data-state', 'done');
    }
    await page.getByText('Edit the clusters', { exact: true }).click();
    await page.getByText('Answer to 1').click();
    await page.getByRole('textbox', { name: 'Expression' }).fill('zebra');
    await new LabPanel(page, 'sandbox').reaches('error');

    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
    }
  });
}

test('the particles flow with a live distance, unless motion is reduced', async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await embed(page, site, '<conjoin-lab section="flow"></conjoin-lab>');
  const panel = new LabPanel(page, 'sandbox');
  await panel.reaches('done');
  const frames = await watchFrames(panel);
  await page.getByRole('button', { name: 'Run again' }).click();
  await panel.reaches('done');
  expect(await frames()).toEqual({ noise: [], distances: [await panel.text('conjunction')] });

  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await page.getByRole('button', { name: 'Run again' }).click();
  await panel.expectCentre(1, 1);
  const { noise, distances } = await frames();
  expect(noise.length).toBeGreaterThan(100);
  expect(Number(distances[1])).toBeGreaterThan(0.5);
  expect(Number(distances.at(-1))).toBeLessThan(0.04);
});

test('the newest change wins over a flow in progress', async ({ page, site }) => {
  await embed(page, site, '<conjoin-lab section="flow"></conjoin-lab>');
  await page.getByLabel('Noisy').click();
  await page.getByLabel('Entangled').click();
  await page.getByLabel('Independent').click();
  await page.getByLabel('Expression').fill('');
  await page.keyboard.type('b');
  await new LabPanel(page, 'sandbox').expectCentre(0, 1);
});

test('nothing is downloaded or computed while a figure is unseen', async ({ page, site }) => {
  const twoFrames = () =>
    page.evaluate(() => new Promise((end) => requestAnimationFrame(() => requestAnimationFrame(end))));
  await embed(page, site, '<div style="height: 3000px"></div><conjoin-lab section="noise"></conjoin-lab>');
  const panel = new LabPanel(page, 'corrected');
  await twoFrames();
  await panel.reaches('waiting');
  expect(site.requests.filter((path) => path.endsWith('.wasm'))).toEqual([]);

  // The page scrolls away as the first frame lands.
  await panel.root.locator('.corner').evaluate(async (label) => {
    label.scrollIntoView({ block: 'center' });
    await new Promise((end) => new MutationObserver(end).observe(label, { childList: true }));
    scrollTo(0, 0);
  });
  await panel.reaches('waiting');
  const frames = await watchFrames(panel);
  for (let turns = 0; turns < 5; turns++) await twoFrames();
  expect((await frames()).noise).toEqual([]);

  await panel.root.locator('.plot').scrollIntoViewIfNeeded();
  expect(await panel.number('share')).toBeGreaterThan(70);
  expect(site.requests.filter((path) => /\.(wasm|safetensors)$/.test(path))).toEqual(['/conjoin-cpu.wasm']);
});

test('the element shows the whole article, one section, or one figure', async ({ page, site }) => {
  await embed(page, site, '<conjoin-lab></conjoin-lab>');
  const lab = page.locator('conjoin-lab');
  const set = (name: string, value: string) =>
    lab.evaluate((it, pair) => it.setAttribute(...pair), [name, value] as const);
  await expect(lab.getByRole('heading')).toHaveCount(13);
  await expect(lab.locator('figure:has(.export)')).toHaveCount(11);

  await set('section', '<b>nope</b>');
  await expect(lab.getByRole('alert')).toHaveText(/^section must be one of opening, .*, not "<b>nope<\/b>"$/);
  await set('section', 'independence');
  await expect(lab.getByRole('heading')).toHaveText(['The rule']);
  await set('figure-only', '');
  await expect(lab.getByRole('heading')).toHaveCount(0);
  expect(await new LabPanel(lab, 'independent').text('ratio')).toBe('1.00, flat');
});

test('it keeps its edits when it is moved, and its keys from the host page', async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  const shortcut = '<script>addEventListener("keydown", () => (document.title = "heard"))</script>';
  await embed(page, site, `<conjoin-lab section="flow"></conjoin-lab>${shortcut}`);
  await page.getByLabel('Expression').fill('');
  await page.keyboard.type('a');
  await page.locator('conjoin-lab').evaluate((lab) => document.body.append(lab));
  await new LabPanel(page, 'sandbox').expectCentre(1, 0);
  await expect(page).toHaveTitle('Fixture');
});

test('it draws and saves under Trusted Types, with the one policy', async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  const policy = [
    "default-src 'none'; connect-src 'self'; img-src data:; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:",
    "require-trusted-types-for 'script'; trusted-types conjoin",
  ].join('; ');
  const body = '<conjoin-lab></conjoin-lab><script src="/conjoin.js"></script>';
  const complaints: string[] = [];
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  await page.goto(site.page(body, { headers: { 'content-security-policy': policy } }));
  await new LabPanel(page, 'opening').expectCentre(0, 0);
  expect((await saved(page.locator('#independence'), 'Save PNG')).name).toBe('conjoin-lab-independence.png');
  expect(complaints).toEqual([]);
});

test('an engine that does not arrive gives a message, and Retry recovers', async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.route('**/conjoin-cpu.wasm*', (route) => route.fulfill({ status: 404 }), { times: 1 });
  await embed(page, site, '<conjoin-lab section="flow"></conjoin-lab>');
  await expect(page.getByRole('alert').first()).toContainText('404');
  await page.getByRole('button', { name: 'Retry' }).click();
  await new LabPanel(page, 'sandbox').expectCentre(1, 1);
});
