// Idle workers take windows and candidates from another's picture, which stays the same to the byte.
import type { Page } from '@playwright/test';

import type { PictureOptions } from '../../www/api/index.ts';
import type { ModelRequests, Request, Share } from '../../www/engine/protocol.ts';
import { expect, test } from './support/fixtures.ts';
import type { Site } from './support/site.ts';
import { SCRIPT } from './support/widgets.ts';
import { animationFrames, countMessages, inWorkers, withCores } from './support/workers.ts';

const EXPRESSION = 'red cube AND (blue sphere OR NOT green)';
const PANORAMA = { width: 400, height: 140, steps: 5 };
const CONTEST = { bestOf: 7, steps: 12 };
const KINDS = [
  ['windows', PANORAMA, 'predictShare'],
  ['candidates', CONTEST, 'drawCandidate'],
] as const;

/** Each worker lists what it is `asked`. The second crashes at its second request of the `fatal` kind. */
function listen(page: Page, fatal?: string): Promise<void> {
  return inWorkers(
    page,
    (fatal, index) => {
      const asked: unknown[] = [];
      Object.assign(self, { asked });
      addEventListener('message', ({ data }: MessageEvent<Request>) => {
        if (data.method !== 'ask') return;
        const method = data.args[1];
        if (index === 1 && method === fatal && asked.includes(fatal)) throw new Error('out of memory');
        asked.push(method);
      });
    },
    fatal,
  );
}

/** Starts a worker for each core. */
async function open(page: Page, site: Site, cores: number) {
  await withCores(page, cores);
  await page.goto(site.page(SCRIPT));
  return page.evaluateHandle(async () => {
    const model = await Conjoin.loadModel('scenes', { backend: 'cpu' });
    await Promise.all(Array.from({ length: model.parallel }, () => model.sample('red', { steps: 1 }).finish()));
    return model;
  });
}

async function draw(page: Page, site: Site, cores: number, options: PictureOptions) {
  return (await open(page, site, cores)).evaluate(
    async (model, [expression, options]) => {
      const [sampling, steps] = [model.sample(expression, options), [] as number[]];
      for await (const frame of sampling) steps.push(frame.step);
      const [{ report }, png, verdicts] = [await sampling.finish(), await sampling.png(), await sampling.verdicts()];
      return { steps, result: { report, verdicts, png: new Uint8Array(await png.arrayBuffer()).join() } };
    },
    [EXPRESSION, options] as const,
  );
}

const askedFor = async (page: Page, method: string): Promise<boolean[]> =>
  Promise.all(page.workers().map(async (worker) => (await worker.evaluate<string[]>('asked')).includes(method)));

for (const [pieces, options, method] of KINDS) {
  test(`three workers share the ${pieces} of a picture, and draw what one does`, async ({ page, context, site }) => {
    await listen(page);
    const [shared, alone] = [await draw(page, site, 3, options), await draw(await context.newPage(), site, 1, options)];
    expect((await askedFor(page, method)).filter(Boolean)).toHaveLength(pieces === 'windows' ? 3 : 2);
    expect(shared.result).toEqual(alone.result);
    expect(shared.steps).toEqual([...new Set(shared.steps)].sort((a, b) => a - b));
    expect(shared.steps.at(-1)).toBe(alone.steps.at(-1));
  });

  test(`a worker that is busy at first helps with the ${pieces} once it is free`, async ({ page, site }) => {
    await listen(page);
    await (
      await open(page, site, 2)
    ).evaluate(async (model, options) => {
      const other = model.sample('blue', { steps: 50, stepsPerFrame: 1 });
      await other[Symbol.asyncIterator]().next();
      const sampling = model.sample('red', options);
      await sampling[Symbol.asyncIterator]().next();
      other.dispose();
      await sampling.finish();
    }, options);
    expect(await page.workers()[0]?.evaluate('asked')).toContain(method);
  });

  test(`the ${pieces} of a helper that crashes are drawn without it`, async ({ page, context, site }) => {
    await listen(page, method);
    const [shared, alone] = [await draw(page, site, 2, options), await draw(await context.newPage(), site, 1, options)];
    await expect.poll(() => page.workers().length).toBe(1);
    expect(shared.result).toEqual(alone.result);
  });

  test(`helpers with ${pieces} rest while no frame is asked for, and stop with the sampling`, async ({
    page,
    site,
  }) => {
    const messages = await countMessages(page);
    await listen(page);
    const sampling = await (
      await open(page, site, 2)
    ).evaluateHandle(async (model, options) => {
      const sampling = model.sample('red', { ...options, steps: 200 });
      const frames = sampling[Symbol.asyncIterator]();
      for (let frame = 0; frame < 3; frame++) await frames.next();
      return sampling;
    }, options);
    const before = await messages();
    await animationFrames(page);
    expect(await messages()).toBe(before);
    await sampling.evaluate((it) => it.dispose());
    await expect.poll(() => askedFor(page, 'endJob')).toEqual([true, true]);
  });
}

test('a helper that is held up is left one share, and an odd window is cut in two', async ({ page, context, site }) => {
  await inWorkers(
    page,
    (_, index) => {
      const [shares, channel] = [[] as Share[], new BroadcastChannel('shares')];
      Object.assign(self, { shares });
      let release = (): void => undefined;
      channel.onmessage = () => release();
      addEventListener('message', (event: MessageEvent<Request>) => {
        if (event.data.args[1] !== 'predictShare' || !event.isTrusted) return;
        const [, , share] = event.data.args[2] as Parameters<ModelRequests['predictShare']>;
        shares.push(share);
        // The helper hears its request only once the other worker has claimed the last share.
        if (share[1] === 7 * 4) channel.postMessage('');
        if (index === 0) return;
        event.stopImmediatePropagation();
        release = () => dispatchEvent(new MessageEvent('message', { data: event.data }));
      });
    },
    undefined,
  );
  const options = { width: 512, steps: 3 };
  const [shared, alone] = [await draw(page, site, 2, options), await draw(await context.newPage(), site, 1, options)];
  const [own = [], helped = []] = await Promise.all(page.workers().map((it) => it.evaluate<Share[]>('shares')));
  expect(helped.join(' ')).toBe('8,16 8,16 8,16');
  expect(own.slice(-5).join(' ')).toBe('0,8 16,20 20,24 24,26 26,28');
  expect(shared.result).toEqual(alone.result);
});

test('a chosen number of steps a frame is kept to, with helpers at hand', async ({ page, site }) => {
  expect((await draw(page, site, 2, { ...PANORAMA, stepsPerFrame: 2 })).steps).toEqual([2, 4, 5]);
  expect((await draw(page, site, 2, { bestOf: 3, steps: 3, stepsPerFrame: 2 })).steps).toEqual([2, 4, 6, 8, 9]);
});

test('questions that overlap share one picture, however it is shared out', async ({ page, context, site }) => {
  for (const options of [PANORAMA, CONTEST]) {
    const pngs = await (
      await open(await context.newPage(), site, 2)
    ).evaluate(
      async (model, [expression, options]) => {
        const sampling = model.sample(expression, options);
        const [png] = await Promise.all([sampling.png(), sampling.lifts(), sampling[Symbol.asyncIterator]().next()]);
        return new Uint8Array(await png.arrayBuffer()).join();
      },
      [EXPRESSION, options] as const,
    );
    expect(pngs).toBe((await draw(page, site, 1, options)).result.png);
  }
});
