// Records the README's animation from the playground in dist/. The seed is the page's own first one.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium, type Locator, type Page } from '@playwright/test';

import { Playground } from '../tests/browser/support/playground.ts';
import { Site } from '../tests/browser/support/site.ts';
import type { Point } from '../www/api/types.ts';
import { chromiumOptions } from './browsers.ts';
import { Camera } from './recording/camera.ts';
import { encodeGif, type Shot } from './recording/gif.ts';
import { DIST, ROOT } from './site/paths.ts';

const OUT = join(ROOT, 'docs', 'pictures', 'playground.gif');
const MOST_BYTES = 1_500_000;
const VIEWPORT = { width: 1040, height: 720 };

async function centreOf(target: Locator): Promise<Point> {
  const { x, y, width, height } = await target.evaluate((element) => element.getBoundingClientRect());
  return [x + width / 2, y + height / 2];
}

async function perform(page: Page, url: string): Promise<Shot[]> {
  const camera = await Camera.watch(page, [VIEWPORT.width * 0.75, VIEWPORT.height * 0.92]);
  const playground = await Playground.open(page, url);
  const click = async (where: Point): Promise<void> => {
    await camera.glide(where);
    await camera.press();
    await camera.change(() => camera.release());
  };
  await camera.develop(3, 1100);

  await click(await centreOf(playground.button('NOT')));
  await camera.develop(0, 1600);
  await camera.glide(await centreOf(playground.model));
  await camera.change(() => playground.model.selectOption('scenes'));
  await camera.develop(0, 1100);

  await click(await playground.at([0.72, 0.74]));
  await camera.develop(2, 1100);

  await camera.glide(await centreOf(page.getByRole('button', { name: /^Move red cube/ })));
  await camera.press();
  await camera.glide(await playground.at([0.24, 0.26]), 3);
  await camera.release();
  await camera.develop(2, 1300);

  await click(await centreOf(playground.button('Layout')));
  await camera.develop(0, 2600);
  return camera.shots;
}

const site = (await Site.start()).mount('/', DIST);
const browser = await chromium.launch(chromiumOptions({ webgpu: false }));
try {
  const shots = await perform(await browser.newPage({ viewport: VIEWPORT }), site.url('/index.html'));
  const gif = encodeGif(shots);
  if (gif.length > MOST_BYTES)
    throw new Error(`the animation is ${gif.length} bytes, over ${MOST_BYTES}: take fewer frames`);
  mkdirSync(dirname(OUT), { recursive: true });
  writeFileSync(OUT, gif);
  console.log(`${OUT}: ${shots.length} frames, ${gif.length} bytes`);
} finally {
  await browser.close();
  await site.stop();
}
