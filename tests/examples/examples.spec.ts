// Each example, built by its own generator as examples/README.md says, and served under a sub-path.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { unzipSync } from 'fflate';
import puppeteer from 'puppeteer-core';

import { onPath } from '../../scripts/browsers.ts';
import { DIST, ROOT } from '../../scripts/site/paths.ts';
import { type Folder, test } from '../browser/support/outside.ts';
import { decodeDataUrl, difference, reportedPicture } from '../browser/support/pictures.ts';
import type { Site } from '../browser/support/site.ts';
import { expectNativePicture } from '../browser/support/widgets.ts';

const FIRST = { expression: 'red cube AND NOT blue', seed: 7 };
const SECOND = { expression: 'green sphere left of yellow cylinder', seed: 2 };
const BASE = '/manual/';

function unzipWidget(into: string): void {
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(join(DIST, 'conjoin-widget.zip'))))) {
    mkdirSync(dirname(join(into, name)), { recursive: true });
    writeFileSync(join(into, name), bytes);
  }
}

function python(folder: Folder, ...args: string[]): void {
  folder.run('python3', '-m', 'venv', '.venv');
  folder.run(folder.join('.venv/bin/pip'), 'install', '--quiet', '--no-compile', '-r', 'requirements.txt');
  folder.run(folder.join('.venv/bin/python'), '-m', ...args);
}

/** Each builds its site, and gives the folder that it is in. */
const BUILDS = {
  plain(folder) {
    unzipWidget(folder.path);
    return '.';
  },
  mdbook(folder) {
    unzipWidget(folder.join('src'));
    folder.run('mdbook', 'build');
    return 'book';
  },
  mkdocs(folder) {
    unzipWidget(folder.join('docs'));
    python(folder, 'mkdocs', 'build', '--strict');
    return 'site';
  },
  sphinx(folder) {
    unzipWidget(folder.join('_static'));
    python(folder, 'sphinx', '--fail-on-warning', '--define', 'exclude_patterns=.venv', '.', '_build');
    return '_build';
  },
  vitepress(folder) {
    folder.run('npm', 'install', join(DIST, 'conjoin.tgz'));
    folder.run('npx', 'vitepress', 'build', '--base', BASE);
    return '.vitepress/dist';
  },
} satisfies Record<string, (folder: Folder) => string>;

function serveExample(name: keyof typeof BUILDS, folder: Folder, site: Site): string {
  cpSync(join(ROOT, 'examples', name), folder.path, { recursive: true });
  folder.env.SITE_URL = site.url(BASE);
  return site.mount(BASE, folder.join(BUILDS[name](folder))).url(BASE);
}

test('plain HTML draws', async ({ folder, site, page }) => {
  await page.goto(serveExample('plain', folder, site));
  await expectNativePicture(page.locator('conjoin-sampler'), FIRST);
});

for (const name of ['mdbook', 'mkdocs', 'sphinx', 'vitepress'] as const) {
  test(`${name} draws on both its pages, and leaves the widget its keys`, async ({ folder, site, page }) => {
    const origins = new Set<string>();
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    let loads = 0;
    page.on('load', () => loads++);
    await page.goto(serveExample(name, folder, site));
    await expectNativePicture(page.locator('conjoin-sampler'), FIRST);

    const field = page.getByLabel('Expression');
    await field.clear();
    await field.pressSequentially('sphere/');
    for (const key of ['ArrowLeft', 'ArrowRight', 'Backspace']) await page.keyboard.press(key);
    await expectNativePicture(page.locator('conjoin-sampler'), { ...FIRST, expression: 'sphere' });
    await expect(field).toBeFocused();

    await page.getByRole('link', { name: 'the next figure' }).click();
    await expectNativePicture(page.locator('conjoin-sampler[seed="2"]'), SECOND);
    expect(loads, 'pages loaded').toBe(name === 'mkdocs' || name === 'vitepress' ? 1 : 2);
    expect([...origins]).toEqual([site.origin]);
  });
}

// Playwright drives only its own build of Firefox.
test('plain HTML and the offline file draw in Firefox', async ({ folder, site }) => {
  const executablePath = process.env.FIREFOX ?? onPath('firefox-esr', 'firefox');
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath });
  try {
    const page = await browser.newPage();
    for (const url of [serveExample('plain', folder, site), pathToFileURL(join(DIST, 'offline.html')).href]) {
      await page.goto(url);
      await page.waitForSelector('conjoin-sampler:is([state=done], [state=error])', { timeout: 120_000 });
      const { report, cause, picture } = await page.$eval('conjoin-sampler', (widget) => ({
        report: widget.report,
        cause: widget.error?.message,
        picture: widget.shadowRoot?.querySelector('canvas')?.toDataURL() ?? '',
      }));
      if (report === undefined) throw new Error(`${url} failed: ${cause ?? 'it has no report'}`);
      const model = url.endsWith('offline.html') ? 'storybook' : 'scenes';
      expect(difference(decodeDataUrl(picture), reportedPicture(report, model)), url).toBeLessThan(1);
    }
  } finally {
    await browser.close();
  }
});
