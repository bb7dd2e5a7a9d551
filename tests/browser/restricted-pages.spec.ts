// Hidden tabs, Trusted Types, sandboxes, pages on disk and old browsers.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

import type { ConjoinSampler } from '../../www/widget/index.ts';
import { expect, test } from './support/fixtures.ts';
import { nativePng } from './support/pictures.ts';
import type { Site } from './support/site.ts';
import { expectError, expectNativePicture, openWidget, QUICK, SCRIPT, widgetTag } from './support/widgets.ts';

const LAB = '<conjoin-lab section="results"></conjoin-lab>';
const EMBED = `/embed.html?${new URLSearchParams({ expression: QUICK.expression, seed: '3', steps: '3' })}`;

for (const isHidden of [true, false]) {
  const place = isHidden ? 'a hidden tab' : 'a frame that the browser does not draw';
  test(`in ${place}, eager loading, toBlob and lifts all finish`, async ({ page, site }) => {
    const undrawn = `<script>
      Object.defineProperty(document, 'hidden', { value: ${String(isHidden)} });
      requestAnimationFrame = IntersectionObserver.prototype.observe = () => 0;
      if (document.hidden) setTimeout = () => 0;
    </script>`;
    // Read-outs hold a sampling to one step a frame.
    const tags = [{ loading: 'eager' }, { loading: 'lazy' }].map((it) => widgetTag({ ...QUICK, ...it, readouts: '' }));
    await page.goto(site.page(undrawn + SCRIPT + tags.join('')));
    await expectNativePicture(page.locator('[loading=eager]'), QUICK);
    const answers = await page.locator('conjoin-sampler[loading=lazy]').evaluate(async (sampler: ConjoinSampler) => {
      const { type } = await sampler.toBlob();
      sampler.seed = 4;
      return [type, (await sampler.lifts()).length];
    });
    expect(answers).toEqual(['image/png', 1]);
  });
}

function withTrustedTypes(site: Site, names: string): string {
  const policy = `require-trusted-types-for 'script'; trusted-types ${names}`;
  return site.page(SCRIPT + widgetTag(QUICK) + LAB + SCRIPT, { headers: { 'content-security-policy': policy } });
}

test('under Trusted Types both elements work, with the one policy `conjoin`', async ({ page, site }) => {
  await page.goto(withTrustedTypes(site, 'conjoin'));
  await expectNativePicture(page.locator('conjoin-sampler'), QUICK);
  await expect(page.locator('conjoin-lab').getByRole('heading').first()).toBeVisible();
});

test('a page that does not allow that policy is told so by both', async ({ page, site }) => {
  await page.goto(withTrustedTypes(site, 'another'));
  await expectError(page.locator('conjoin-sampler'), 'add conjoin to trusted-types');
  await expect(page.locator('conjoin-lab').getByRole('alert')).toContainText('trusted-types');
});

test('embed.html draws in a sandbox, from a server that sends no CORS header', async ({ page, site }) => {
  await page.goto(site.page(`<iframe sandbox="allow-scripts" src="${EMBED}" width="256" height="256"></iframe>`));
  await expectNativePicture(page.frameLocator('iframe').locator('conjoin-sampler'), QUICK);
});

test('in a sandbox with no scripts, it says what to allow', async ({ page, site }) => {
  await page.goto(site.page(`<iframe sandbox src="${EMBED}"></iframe>`));
  await expect(page.frameLocator('iframe').locator('noscript code').last()).toBeVisible();
});

test('the embed code draws in a page opened from disk, and says what its own model needs', async ({ page, site }) => {
  const notes = test.info().outputPath('notes.html');
  const models = ['scenes', site.url('/models/scenes.safetensors'), './mine.safetensors'];
  const tags = models.map((model) => widgetTag({ ...QUICK, model }));
  writeFileSync(notes, `<!doctype html><script src="${site.url('/conjoin.js')}"></script>${tags.join('')}`);
  await page.goto(pathToFileURL(notes).href);
  const widgets = page.locator('conjoin-sampler');
  await expectNativePicture(widgets.nth(0), QUICK);
  await expectError(widgets.nth(1), 'Access-Control-Allow-Origin');
  await expectError(widgets.nth(2), 'conjoin-page');
});

test('a browser as old as Safari 16.3 shows the poster and a message', async ({ page, site }) => {
  await page.addInitScript(() => {
    for (const type of [Document, ShadowRoot]) Reflect.deleteProperty(type.prototype, 'adoptedStyleSheets');
    for (const name of ['OffscreenCanvas', 'CSSStyleSheet', 'DecompressionStream'])
      Reflect.deleteProperty(window, name);
  });
  const poster = site.file('/poster.png', nativePng('blue', { steps: 1 }), { 'content-type': 'image/png' });
  const widget = await openWidget(page, site, { ...QUICK, poster });
  await expectError(widget, 'Safari 16.4');
  await expect(widget.locator('img')).toHaveCSS('opacity', '1');
  expect(await widget.locator('img').boundingBox()).toMatchObject({ width: 256, height: 256 });
  expect(site.requests.filter((path) => /\.(wasm|safetensors)$/.test(path))).toEqual([]);
  const script = await (await fetch(site.url('/conjoin.js'))).text();
  expect(script.replace(/`(\\.|[^`\\])*`/gs, ''), 'syntax that it cannot read').not.toMatch(/\bstatic ?\{|\/\(\?<[=!]/);
});
