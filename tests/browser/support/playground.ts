import { readFileSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';

import type { Point, Report } from '../../../www/api/index.ts';
import { canvasPicture, decodeDataUrl, difference, nativePicture, type Picture } from './pictures.ts';
import type { Site } from './site.ts';
import { type Attributes, finished } from './widgets.ts';

/** Enough for objects to have their colours, in half the usual time. */
export const STEPS = 10;

export const PHONE = { width: 360, height: 640 };
export const DESKTOP = { width: 1920, height: 1080 };

export const fragment = (fields: Attributes): string =>
  `#${Object.entries({ ...fields, v: 2 })
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&')}`;

export const pictureOn = async (canvas: Locator): Promise<Picture> =>
  decodeDataUrl(await canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL()));

/** The native program is the judge of what an expression and its settings should give. */
export function expectNative(picture: Picture, expression: string, options: Attributes = {}): void {
  expect(difference(picture, nativePicture(expression, { steps: STEPS, ...options }))).toBeLessThan(1);
}

/** axe finds nothing, and nothing widens the page. */
export async function expectSound(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join()}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize()?.width);
}

/** The playground page, as a visitor handles it. */
export class Playground {
  readonly widget: Locator;
  readonly text: Locator;
  readonly notice: Locator;
  readonly model: Locator;
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
    this.widget = page.locator('conjoin-sampler');
    this.text = page.getByRole('textbox', { name: 'Expression' });
    this.model = page.getByRole('combobox', { name: 'Model' });
    this.notice = page.locator('#notice').getByRole('alert');
  }

  static async open(page: Page, url: string): Promise<Playground> {
    await page.goto(url);
    const playground = new Playground(page);
    await expect(playground.text).toBeVisible();
    return playground;
  }

  static linked(page: Page, site: Site, fields: Attributes): Promise<Playground> {
    return Playground.open(page, site.url(`/index.html${fragment({ steps: STEPS, ...fields })}`));
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  radio(name: string, group?: string): Locator {
    const within = group ? this.page.getByRole('radiogroup', { name: group }) : this.page;
    return within.getByRole('radio', { name, exact: true });
  }

  /** Waits until the text and the widget both have this expression, and gives the finished picture. */
  async shows(expression: string): Promise<Picture> {
    await expect(this.text).toHaveValue(expression);
    return this.draws(expression);
  }

  async draws(expression: string, attributes: Attributes = {}): Promise<Picture> {
    for (const [name, value] of Object.entries<string | number>({ expression, ...attributes })) {
      await expect(this.widget).toHaveAttribute(name, String(value));
    }
    await finished(this.widget);
    return canvasPicture(this.widget);
  }

  finished(): Promise<Report> {
    return finished(this.widget);
  }

  /** Presses a button, and gives the file that it saves. */
  async download(button: string): Promise<{ name: string; url: string; bytes: Buffer }> {
    const [file] = await Promise.all([this.page.waitForEvent('download'), this.button(button).click()]);
    return { name: file.suggestedFilename(), url: file.url(), bytes: readFileSync(await file.path()) };
  }

  /** Where a place in the picture is on the screen. */
  async at([x, y]: Point): Promise<Point> {
    await this.widget.scrollIntoViewIfNeeded();
    const { left, top, width, height } = await this.widget.evaluate((widget) => widget.getBoundingClientRect());
    return [Math.round(left + x * width), Math.round(top + y * height)];
  }

  async click(point: Point): Promise<void> {
    await this.page.mouse.click(...(await this.at(point)));
  }

  async drag(from: Point, to: Point): Promise<void> {
    await this.page.mouse.move(...(await this.at(from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.at(to)), { steps: 8 });
    await this.page.mouse.up();
  }

  /** Opens one of the views under the picture, and waits until it is drawn. */
  async view(name: string): Promise<Locator> {
    await this.page.getByRole('tab', { name }).click();
    const panel = this.page.getByRole('tabpanel', { name });
    await panel.scrollIntoViewIfNeeded();
    await expect(panel).toHaveAttribute('aria-busy', 'false');
    return panel;
  }

  async drop(name: string, bytes: Buffer, type = ''): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        const contents = Uint8Array.from(atob(file.base64), (byte) => byte.charCodeAt(0));
        transfer.items.add(new File([contents], file.name, { type: file.type }));
        return transfer;
      },
      { name, type, base64: bytes.toString('base64') },
    );
    await this.page.dispatchEvent('body', 'dragover', { dataTransfer });
    await expect(this.page.getByText('Drop a saved PNG')).toBeVisible();
    await this.page.dispatchEvent('#drop-target', 'drop', { dataTransfer });
  }

  async pick(files: Parameters<Locator['setInputFiles']>[0]): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), this.button('Open a file').click()]);
    await chooser.setFiles(files);
  }
}
