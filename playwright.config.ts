import { join } from 'node:path';
import { defineConfig } from '@playwright/test';

import { chromiumOptions } from './scripts/browsers.ts';
import { DIST, ROOT } from './scripts/site/paths.ts';

// The tests run against dist/ as it is: `npm run test:browser` builds it first.
export default defineConfig({
  testDir: 'tests/browser',
  outputDir: process.env.CONJOIN_DIST === undefined ? join(ROOT, 'test-results') : `${DIST}-test-results`,
  workers: 1,
  forbidOnly: process.env.CI !== undefined,
  reporter: 'list',
  // A step on the software adapter takes about a second.
  timeout: 300_000,
  expect: { timeout: 120_000 },
  // A service worker's own downloads would blur what a page asks for.
  use: { launchOptions: chromiumOptions({ webgpu: false }), serviceWorkers: 'block' },
});
