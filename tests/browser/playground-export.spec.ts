import type { Page } from '@playwright/test';

import { expect, test } from './support/fixtures.ts';
import { decodePng, difference, nativePicture, type Picture } from './support/pictures.ts';
import { Playground } from './support/playground.ts';

const EXPRESSION = 'red cube at (0.3, 0.6) AND NOT green';
// Under `sum` each concept keeps a push of its own, which the "Why" sheet must show.
const SETTINGS = { seed: 13, steps: 3, method: 'sum' } as const;

async function exported(playground: Playground, figure: string, scale: number): Promise<Buffer> {
  const dialog = playground.page.getByRole('dialog');
  await playground.button('Export').click();
  await dialog.getByRole('radio', { name: new RegExp(`^${figure}`) }).check();
  await dialog.getByLabel('Scale').fill(String(scale));
  await dialog.getByLabel('each pixel as a square').check();
  const { bytes } = await playground.download('Download');
  await dialog.getByRole('button', { name: 'Close' }).click();
  return bytes;
}

/** Whether a sheet holds a picture, pixel for pixel but for the backends' one grey level. */
function holds(sheet: Picture, picture: Picture): boolean {
  const matchesAt = (left: number, top: number): boolean =>
    picture.data.every((level, at) => {
      const [y, offset] = [Math.floor(at / 4 / picture.width), at % (4 * picture.width)];
      return Math.abs(level - sheet.data.readUInt8(4 * ((top + y) * sheet.width + left) + offset)) <= 2;
    });
  for (let top = 0; top + picture.height <= sheet.height; top++) {
    for (let left = 0; left + picture.width <= sheet.width; left++) if (matchesAt(left, top)) return true;
  }
  return false;
}

/** Gives a function that returns all the text that the page has drawn on files. */
async function watchCaptions(page: Page): Promise<() => Promise<string>> {
  const written = await page.evaluateHandle(() => {
    const lines: string[] = [];
    const pen = OffscreenCanvasRenderingContext2D.prototype;
    pen.fillText = new Proxy(Reflect.get(pen, 'fillText'), {
      apply(draw, context, line: [string, number, number]) {
        lines.push(line[0].trim());
        Reflect.apply(draw, context, line);
      },
    });
    return lines;
  });
  return () => written.evaluate((lines) => lines.splice(0).join(' '));
}

test('the picture exports at any scale, and still carries its recipe', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: EXPRESSION, ...SETTINGS });
  const picture = await playground.shows(EXPRESSION);
  expect(decodePng(await exported(playground, 'The picture', 2.5)).width).toBe(2.5 * picture.width);
  const png = await exported(playground, 'The picture', 3);
  const { data, width } = decodePng(png);
  const everyThird = data.filter((_, at) => (at >> 2) % 3 === 0 && Math.floor(at / 4 / width) % 3 === 0);
  expect(difference({ ...picture, data: Buffer.from(everyThird) }, picture)).toBeLessThan(1);

  await playground.text.fill('blue');
  await playground.drop('large.png', png, 'image/png');
  expect(difference(await playground.shows(EXPRESSION), picture)).toBe(0);

  await playground.button('Export').click();
  await page.getByLabel('Scale').fill('1000');
  await playground.button('Download').click();
  await expect(page.getByRole('dialog').getByRole('status').last()).toContainText('choose a smaller scale');
});

test('sheets hold their pictures, with captions and conditions', async ({ page, site }) => {
  const fields = { expression: EXPRESSION, ...SETTINGS, left: 'ddim', right: 'best-of-4' };
  const playground = await Playground.linked(page, site, fields);
  const captions = await watchCaptions(page);
  const native = (options: object): Picture => nativePicture(EXPRESSION, { ...SETTINGS, ...options });

  const seeds = decodePng(await exported(playground, 'A sheet of seeds', 1));
  expect([11, 12, 23].map((seed) => holds(seeds, native({ seed })))).toEqual([false, true, true]);
  const labels = Array.from({ length: 12 }, (_, index) => `Seed ${12 + index}`).join(' ');
  expect(await captions()).toContain(`${EXPRESSION} ${labels} Consecutive seeds`);

  expect(holds(decodePng(await exported(playground, 'Side by side', 1)), native({ solver: 'ddim' }))).toBe(true);
  expect(await captions()).toMatch(/3 steps of the ddim solver.*best of 4.*Seed 13/);

  expect(holds(decodePng(await exported(playground, 'Why this picture', 1)), native({}))).toBe(true);
  const written = await captions();
  for (const part of ['Step 2 of 3', 'push of red cube', 'green, pushed away', 'Interference', 'Seed 13']) {
    expect(written).toContain(part);
  }
});

test('the denoising exports as an animation that ends on the picture', async ({ page, site }) => {
  const playground = await Playground.linked(page, site, { expression: EXPRESSION, ...SETTINGS });
  const picture = await playground.shows(EXPRESSION);
  const frames = await page.evaluate(
    async (bytes) => {
      const decoder = new ImageDecoder({ data: new Uint8Array(bytes), type: 'image/gif' });
      await Promise.all([decoder.tracks.ready, decoder.completed]);
      const pngs: number[][] = [];
      for (let frameIndex = 0; frameIndex < (decoder.tracks.selectedTrack?.frameCount ?? 0); frameIndex++) {
        const { image } = await decoder.decode({ frameIndex });
        const canvas = new OffscreenCanvas(image.displayWidth, image.displayHeight);
        canvas.getContext('2d')?.drawImage(image, 0, 0);
        pngs.push([...(await (await canvas.convertToBlob()).bytes())]);
      }
      return pngs;
    },
    [...(await exported(playground, 'The denoising', 1))],
  );
  const differences = frames.map((frame) => difference(decodePng(frame), picture));
  expect(differences).toHaveLength(SETTINGS.steps);
  expect(differences[0]).toBeGreaterThan(10);
  expect(differences.at(-1)).toBeLessThan(3);
});

test('a saved file can still be read a minute later, as iOS may need', async ({ page, site }) => {
  await page.clock.install();
  const playground = await Playground.linked(page, site, { expression: EXPRESSION, ...SETTINGS });
  const { bytes, url } = await playground.download('Save PNG');
  await page.clock.fastForward(60_000);
  expect(await page.evaluate(async (href) => (await (await fetch(href)).blob()).size, url)).toBe(bytes.length);
});
