// Each figure of the lab can be taken away as a file that stands alone.
import type { Locator, Page } from '@playwright/test';
import { PNG } from 'pngjs';

import { expect, test } from './support/fixtures.ts';
import { alertOf, LabPanel, openSection, press, saved } from './support/lab.ts';

/** Saves the figure as an SVG, and reads that back as a drawing program would. */
async function savedSvg(section: Locator): Promise<{ words: string; particles: number[][]; width: number }> {
  const { bytes } = await saved(section, 'Save SVG');
  return section.page().evaluate((text) => {
    const { documentElement: svg } = new DOMParser().parseFromString(text, 'image/svg+xml');
    if (svg.querySelector('parsererror, script, img')) throw new Error(`this is no plain SVG: ${svg.textContent}`);
    const circles = [...svg.querySelectorAll('.particles circle')];
    return {
      words: [...svg.querySelectorAll('text')].map((line) => line.textContent).join(' '),
      particles: circles.map((circle) => ['cx', 'cy'].map((axis) => Number(circle.getAttribute(axis)))),
      width: Number(svg.getAttribute('width')),
    };
  }, bytes.toString());
}

const figuresOf = (page: Page): Promise<Locator[]> => page.locator('conjoin-lab:has(figure)').all();

test('every figure is saved with its readings, key and caption, at one size whatever the screen', async ({
  page,
  site,
}) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.goto(site.url('/lab.html'));
  const sections = await figuresOf(page);
  expect(sections).toHaveLength(11);
  for (const section of sections) {
    const { words, width } = await savedSvg(section);
    const shown = section.locator(':is(.title, dt, dd, .key li, figcaption, caption, td:last-child):visible');
    for (const text of await shown.allInnerTexts()) expect(words).toContain(text.replace(/\s+/g, ' ').trim());

    const { name, bytes } = await saved(section, 'Save PNG');
    expect(name).toBe(`conjoin-lab-${await section.getAttribute('section')}.png`);
    const picture = PNG.sync.read(bytes);
    expect(picture.width).toBe(3 * width);
    expect(picture.width).toBeGreaterThan(1200);
    expect([...picture.data.subarray(0, 4)]).toEqual([255, 255, 255, 255]);
    const { data } = picture;
    let coloured = 0;
    for (let at = 0; at < data.length; at += 4)
      coloured += Number(Math.abs((data[at] ?? 0) - (data[at + 2] ?? 0)) > 60);
    expect(coloured, name).toBeGreaterThan(10_000);
  }
});

test('a figure saved in mid-flow has the finished particles, under its own settings', async ({ page, site }) => {
  const section = await openSection(page, site, 'flow');
  await section.getByText('Edit the clusters').click();
  await section.getByLabel('Cluster 3 labels').fill('a, <script>&');
  await section.getByLabel('Expression').fill('"<script>&"');
  await press(section, 'Run again');
  const { words, particles } = await savedSvg(section);
  expect(words).toContain('Mixture: Independent, edited · Expression: "<script>&" · Steps: Random · Seed: 1');
  expect(particles).toHaveLength(3000);
  // The cluster at (1, −1), in a window 5 wide that is drawn 400 wide.
  const offsets = particles.map(([x = 0, y = 0]) => Math.hypot(x - 280, y - 280));
  expect(Math.max(...offsets)).toBeLessThan(5 * 0.3 * 80);
});

test('a figure that is out of date is not saved under the new labels', async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  const section = await openSection(page, site, 'flow');
  await new LabPanel(section, 'sandbox').reaches('done');
  await section.getByLabel('Expression').fill('zebra');
  await press(section, 'Save PNG');
  await expect(alertOf(section).last()).toHaveText(/^The figure was not saved: .*zebra/);
});
