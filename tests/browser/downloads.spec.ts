// Downloads that stall, are abandoned, or are no longer needed.
import { expect, test } from './support/fixtures.ts';
import { scenesBytes } from './support/models.ts';
import type { Site } from './support/site.ts';
import { expectError, expectNativePicture, openWidget, QUICK, SCRIPT, setAttributes } from './support/widgets.ts';

const MODEL = '/my/model.safetensors';
const SHIPPED = '/models/scenes.safetensors';

/** The first answer stops after `sent` bytes, or before its headers. Later ones come from what was there before. */
function stallOnce(site: Site, path: string, sent?: number): { asked: Promise<void>; isOpen: () => boolean } {
  let isOpen = false;
  const asked = new Promise<void>((resolve) => {
    site.routeOnce(path, (_, response) => {
      isOpen = true;
      response.on('close', () => (isOpen = false));
      if (sent !== undefined) response.writeHead(200, { 'content-length': 10 * sent }).write(Buffer.alloc(sent));
      resolve();
    });
  });
  return { asked, isOpen: () => isOpen };
}

for (const [place, path, sent] of [
  ['a model, half way', MODEL, 1000],
  ['a model, before any answer', MODEL, undefined],
  ['the wasm module', '/conjoin-cpu.wasm', 1000],
] as const) {
  test(`a download of ${place} that stalls ends in an error, and a retry recovers`, async ({ page, site }) => {
    await page.clock.install();
    const model = site.file(MODEL, scenesBytes());
    const { asked } = stallOnce(site, path, sent);
    const widget = await openWidget(page, site, { ...QUICK, model });
    await asked;
    await expect(async () => {
      await page.clock.fastForward(31_000);
      await expect(widget).toHaveAttribute('state', 'error', { timeout: 500 });
    }).toPass();
    await expectError(widget, 'stalled');
    await widget.getByRole('button', { name: 'Retry' }).click();
    await expectNativePicture(widget, QUICK);
  });
}

for (const path of [MODEL, SHIPPED, '/conjoin-cpu.wasm']) {
  test(`an aborted download of ${path} is closed, and does not block the next`, async ({ page, site }) => {
    site.file(MODEL, scenesBytes());
    const stalled = stallOnce(site, path, 1000);
    await page.goto(site.page(SCRIPT));
    await page.exposeFunction('asked', () => stalled.asked);
    const outcomes = await page.evaluate(
      async (source) => {
        const controller = new AbortController();
        const first = Conjoin.loadModel(source, { signal: controller.signal }).catch((error: unknown) => error);
        await (Reflect.get(window, 'asked') as () => Promise<void>)();
        controller.abort();
        return [((await first) as Error).name, (await Conjoin.loadModel(source)).backend];
      },
      path === MODEL ? MODEL : 'scenes',
    );
    expect(outcomes).toEqual(['AbortError', 'cpu']);
    await expect.poll(stalled.isOpen).toBe(false);
  });
}

test('a download that nobody waits for is closed', async ({ page, site }) => {
  const stalled = stallOnce(site, MODEL, 1000);
  const widget = await openWidget(page, site, { ...QUICK, model: MODEL });
  await stalled.asked;
  await setAttributes(widget, { model: 'scenes' });
  await expect.poll(stalled.isOpen, { timeout: 20_000 }).toBe(false);
  await expectNativePicture(widget, QUICK);
});

test('a slow download is not a stalled one, and one caller’s abort leaves it to the other', async ({ page, site }) => {
  await page.clock.install();
  const bytes = scenesBytes();
  const answer = new Promise<NodeJS.WritableStream>((resolve) => site.route(MODEL, (_, response) => resolve(response)));
  await page.goto(site.page(SCRIPT));
  await page.evaluate(() => Conjoin.loadModel());
  const loading = page.evaluate(async (url) => {
    const controller = new AbortController();
    void Conjoin.loadModel(url, { signal: controller.signal }).catch(String);
    const kept = Conjoin.loadModel(url, { onProgress: ({ loaded }) => (document.title = String(loaded)) });
    controller.abort();
    return (await kept).backend;
  }, MODEL);
  const response = await answer;
  for (let part = 0; part < 3; part++) {
    const before = await page.title();
    response.write(bytes.subarray(2000 * part, 2000 * (part + 1)));
    await expect(page).not.toHaveTitle(before);
    await page.clock.fastForward(12_000);
  }
  response.end(bytes.subarray(6000));
  expect(await loading).toBe('cpu');
  expect(site.requests.filter((path) => path === MODEL)).toHaveLength(1);
});

test('disposing of a model that came from a URL frees its bytes', async ({ page, site }) => {
  await page.goto(site.page(SCRIPT));
  const devtools = await page.context().newCDPSession(page);
  const afterLoads = async (count: number): Promise<number> => {
    await page.evaluate(
      async ([url, times]) => {
        for (let load = 0; load < times; load++) (await Conjoin.loadModel(`${url}?${times}-${load}`)).dispose();
        await new Promise((wake) => setTimeout(wake));
      },
      [SHIPPED, count] as const,
    );
    await devtools.send('HeapProfiler.collectGarbage');
    await devtools.send('HeapProfiler.collectGarbage');
    return (await devtools.send('Runtime.getHeapUsage')).backingStorageSize;
  };
  const before = await afterLoads(1);
  expect(before, 'the module, which is kept, is counted').toBeGreaterThan(500_000);
  expect((await afterLoads(8)) - before).toBeLessThan(scenesBytes().length / 2);
});
