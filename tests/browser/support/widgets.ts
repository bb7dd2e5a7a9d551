import { readFileSync } from 'node:fs';
import { expect, type Locator, type Page } from '@playwright/test';

import type { Report } from '../../../www/api/index.ts';
import type { ConjoinSampler } from '../../../www/widget/index.ts';
import { tinyModel } from './models.ts';
import { canvasPicture, difference, nativePicture, reportedPicture } from './pictures.ts';
import type { Site } from './site.ts';

export const SCRIPT = '<script src="/conjoin.js"></script>';
export const PLACED = 'red cube at (0.25, 0.6) AND blue sphere at (0.7, 0.4) AND NOT green';
/** For tests in which the picture need only be the right one, and not a good one. */
export const QUICK = { expression: 'red cube at (0.3, 0.5)', seed: 3, steps: 3 };

export type Attributes = Record<string, string | number>;

/** A quick picture of the tiny model: the attributes for a widget, and those for the native program. */
export function tinyPicture(site: Site): { web: Attributes & { model: string }; native: Attributes } {
  const native = { expression: 'red', seed: 3, steps: 3, model: tinyModel() };
  return { native, web: { ...native, model: site.file('/tiny.safetensors', readFileSync(native.model)) } };
}

export function widgetTag(attributes: Attributes): string {
  const quote = (value: string | number): string => String(value).replaceAll('&', '&amp;').replaceAll('"', '&quot;');
  const pairs = Object.entries(attributes).map(([name, value]) => ` ${name}="${quote(value)}"`);
  return `<conjoin-sampler${pairs.join('')}></conjoin-sampler>`;
}

/** Opens a page that holds the script and one widget. */
export async function openWidget(page: Page, site: Site, attributes: Attributes): Promise<Locator> {
  await page.goto(site.page(SCRIPT + widgetTag(attributes)));
  return page.locator('conjoin-sampler');
}

export function setAttributes(widget: Locator, attributes: Attributes): Promise<void> {
  return widget.evaluate((element, pairs) => {
    for (const [name, value] of pairs) element.setAttribute(name, String(value));
  }, Object.entries(attributes));
}

/** Waits for the picture, and fails with the cause if the widget reports one. */
export async function finished(widget: Locator): Promise<Report> {
  await expect(widget).toHaveAttribute('state', /^(done|error)$/);
  const { report, cause } = await widget.evaluate((sampler: ConjoinSampler) => ({
    report: sampler.report,
    cause: sampler.error?.message,
  }));
  if (cause !== undefined || report === undefined) throw new Error(`the widget failed: ${cause ?? 'it has no report'}`);
  return report;
}

/** Waits for the widget, and checks its canvas against `conjoin sample` with the same attributes. */
export async function expectNativePicture(
  widget: Locator,
  { expression = '', ...options }: Attributes,
): Promise<Report> {
  const report = await finished(widget);
  expect(difference(await canvasPicture(widget), nativePicture(String(expression), options))).toBeLessThan(1);
  return report;
}

export async function expectError(widget: Locator, message: string | RegExp): Promise<void> {
  await expect(widget).toHaveAttribute('state', /^(done|error)$/);
  await expect(widget.getByRole('alert')).toContainText(message, { timeout: 10_000 });
  await expect(widget.getByRole('alert')).toBeVisible();
}

/** For the playground's widget, on the example that it opens with. */
export async function expectReportedPicture(widget: Locator): Promise<void> {
  const expected = reportedPicture(await finished(widget), 'storybook');
  expect(difference(await canvasPicture(widget), expected)).toBeLessThan(1);
}
