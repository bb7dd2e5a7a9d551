import { readFileSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';

import { expect, test } from './fixtures.ts';
import type { Site } from './site.ts';

/** Opens lab.html at a section, and gives that section with its whole figure on screen. */
export async function openSection(page: Page, site: Site, name: string): Promise<Locator> {
  await page.goto(site.url('/lab.html'));
  const section = page.locator(`conjoin-lab[section="${name}"]`);
  await section.locator('figure').evaluate((figure) => figure.scrollIntoView());
  return section;
}

/** Presses a slider's thumb, and drags it to a value. */
export async function slide(slider: Locator, value: number): Promise<void> {
  const THUMB = 16;
  const { left, y, width, min, max, now } = await slider.evaluate((input: HTMLInputElement) => {
    const { left, top, width, height } = input.getBoundingClientRect();
    return { left, y: top + height / 2, width, min: +input.min, max: +input.max, now: input.valueAsNumber };
  });
  const xOf = (at: number): number => left + THUMB / 2 + ((width - THUMB) * (at - min)) / (max - min);
  const { mouse } = slider.page();
  await mouse.move(xOf(now), y);
  await mouse.down();
  await mouse.move(xOf(value), y, { steps: 6 });
  await mouse.up();
  await expect(slider).toHaveValue(String(value));
}

export const press = (within: Locator, name: string): Promise<void> =>
  within.getByRole('button', { name, exact: true }).click();

export const alertOf = (within: Locator): Locator => within.getByRole('alert').filter({ hasText: /./ });

/** Presses a button, and gives the file that it saves. */
export async function saved(within: Locator, button: string): Promise<{ name: string; bytes: Buffer }> {
  const [download] = await Promise.all([within.page().waitForEvent('download'), press(within, button)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** For the figure whose clusters can be edited: it is open, with its editor, and has drawn. */
export const sandboxTest = test.extend<{ section: Locator; panel: LabPanel }>({
  section: async ({ page, site }, use) => use(await openSection(page, site, 'flow')),
  panel: async ({ section }, use) => {
    const panel = new LabPanel(section, 'sandbox');
    await section.getByText('Edit the clusters', { exact: true }).click();
    await panel.reaches('done');
    await use(panel);
  },
});

/** One plot of the lab, read as a visitor would: from its pixels and its readings. */
export class LabPanel {
  readonly root: Locator;
  private readonly reach: number;

  /** `reach` is half the width of its window on the plane. */
  constructor(within: Locator | Page, key: string, reach = 2.5) {
    this.reach = reach;
    this.root = within.locator(`[data-panel="${key}"]`);
  }

  async reaches(state: 'waiting' | 'running' | 'done' | 'error'): Promise<void> {
    await expect(this.root).toHaveAttribute('data-state', state);
  }

  async text(reading: string): Promise<string | null> {
    await this.reaches('done');
    return this.root.locator(`[data-reading="${reading}"] dd`).textContent();
  }

  async number(reading: string): Promise<number> {
    return parseFloat((await this.text(reading))?.replace('−', '-').replace(',', '') ?? '');
  }

  pixels(): Promise<string> {
    return this.root.locator('canvas.particles').evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }

  /** The centre of the particles' paint, in the plane. */
  async centre(): Promise<{ x: number; y: number }> {
    await this.reaches('done');
    return this.root.locator('canvas.particles').evaluate((canvas: HTMLCanvasElement, reach) => {
      const size = canvas.width;
      const data = canvas.getContext('2d')?.getImageData(0, 0, size, size).data ?? [];
      let [x, y, paint] = [0, 0, 0];
      for (let pixel = 0; pixel < size * size; pixel++) {
        const opacity = data[4 * pixel + 3] ?? 0;
        x += opacity * (pixel % size);
        y += opacity * Math.floor(pixel / size);
        paint += opacity;
      }
      return { x: reach * ((2 * x) / paint / size - 1), y: reach * (1 - (2 * y) / paint / size) };
    }, this.reach);
  }

  async expectCentre(x: number, y: number): Promise<void> {
    const centre = await this.centre();
    expect(Math.hypot(centre.x - x, centre.y - y), `the centre is ${JSON.stringify(centre)}`).toBeLessThan(0.1);
  }

  /** Which end of the key the map's colour is at, at a point of the plane. */
  async heatAt(x: number, y: number): Promise<'none' | 'low' | 'neutral' | 'high'> {
    await this.reaches('done');
    const [red = 0, green = 0, , opacity] = await this.root
      .locator('.heat')
      .evaluate(
        (canvas: HTMLCanvasElement, { across, down }) => [
          ...(canvas.getContext('2d')?.getImageData(across * canvas.width, down * canvas.height, 1, 1).data ?? []),
        ],
        { across: 0.5 + x / (2 * this.reach), down: 0.5 - y / (2 * this.reach) },
      );
    if (opacity === 0) return 'none';
    return Math.abs(red - green) < 20 ? 'neutral' : red > green ? 'high' : 'low';
  }

  /** How far an outline runs from left to right, in the plane. */
  async span(outline: 'conjunction' | 'product'): Promise<number> {
    await this.reaches('done');
    const path = this.root.locator(`path.${outline}`);
    const share = (drawn: SVGPathElement) =>
      drawn.getBBox().width / (drawn.ownerSVGElement?.viewBox.baseVal.width ?? 0);
    return 2 * this.reach * (await path.evaluate(share));
  }
}
