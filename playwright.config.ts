import { defineConfig } from '@playwright/test';

import { chromiumOptions } from './scripts/browsers.ts';
import { DIST } from './scripts/site/paths.ts';

// The tests run against dist/ as it is: `npm run test:browser` builds it first.
export default defineConfig({
  testDir: 'tests/browser',
  outputDir: process.env.CONJOIN_DIST === undefined ? 'test-results' : `${DIST}-test-results`,
  workers: 1,
  forbidOnly: process.env.CI !== undefined,
  reporter: 'list',
  // A step on the software adapter takes about a second.
  timeout: 300_000,
  expect: { timeout: 120_000 },
  use: { launchOptions: chromiumOptions({ webgpu: false }) },
});
