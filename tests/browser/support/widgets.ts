import { expect, type Locator, type Page } from '@playwright/test';

import type { Report } from '../../../www/api/index.ts';
import type { ConjoinSampler } from '../../../www/widget/index.ts';
import type { Site } from './site.ts';

export const SCRIPT = '<script src="/conjoin.js"></script>';
export const PLACED = 'red cube at (0.25, 0.6) AND blue sphere at (0.7, 0.4) AND NOT green';

export type Attributes = Record<string, string | number>;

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
