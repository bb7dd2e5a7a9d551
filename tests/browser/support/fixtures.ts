import { test as base, type Browser, expect, type Page } from '@playwright/test';

import { chromiumOptions } from '../../../scripts/browsers.ts';
import { DIST } from '../../../scripts/site/paths.ts';
import type * as Api from '../../../www/api/index.ts';
import type {} from '../../../www/widget/index.ts';
import { Site } from './site.ts';

declare global {
  /** In a page that has loaded conjoin.js. */
  const Conjoin: typeof Api;
}

interface Fixtures {
  /** Serves dist/ at its root. */
  site: Site;
  /** A page in a browser with WebGPU, on the software adapter. `page` has no adapter. */
  gpuPage: Page;
}

/** An uncaught error in a page fails its test. */
async function useWatched(page: Page, use: (page: Page) => Promise<void>): Promise<void> {
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await use(page);
  expect(errors, 'uncaught errors in the page').toEqual([]);
}

export const test = base.extend<Fixtures, { gpuBrowser: Browser }>({
  site: async ({}, use) => {
    const site = (await Site.start()).mount('/', DIST);
    await use(site);
    await site.stop();
  },
  page: ({ page }, use) => useWatched(page, use),
  gpuBrowser: [
    async ({ playwright }, use) => {
      const browser = await playwright.chromium.launch(chromiumOptions({ webgpu: true }));
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],
  gpuPage: async ({ gpuBrowser }, use) => {
    const page = await gpuBrowser.newPage();
    await useWatched(page, use).finally(() => page.close());
  },
});

export { expect };
