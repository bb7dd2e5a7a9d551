import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { DIST } from '../../scripts/site/paths.ts';
import { expect, test } from './support/fixtures.ts';
import { VERSION_1 } from './support/models.ts';
import { decodePng, difference, nativePicture, nativePng } from './support/pictures.ts';
import { animationFrames, countMessages, withCores } from './support/workers.ts';

/** The ES module, under the name that the classic script gives it. */
const MODULE = `<script type="module">import * as api from '/module/api.js'; globalThis.Conjoin = api;</script>`;

let messages: () => Promise<number>;

test.beforeEach(async ({ page, site }) => {
  await withCores(page, 1);
  messages = await countMessages(page);
  await page.goto(site.page(MODULE));
});

test('steps come in order, with read-outs, lifts, a report and a PNG', async ({ page }) => {
  const seen = await page.evaluate(async () => {
    const model = await Conjoin.loadModel('scenes');
    const sampling = model.sample('cube AND NOT red', { seed: 4, steps: 5, method: 'sum', readouts: true });
    const frames = [];
    for await (const { step, sigma, image, readout, report } of sampling) {
      frames.push({
        step,
        sigma,
        report,
        width: image.width,
        terms: readout?.terms.map(({ length }) => length),
        cosines: readout?.cosines,
      });
    }
    const png = [...new Uint8Array(await (await sampling.png()).arrayBuffer())];
    return { info: model.info, frames, png, lifts: await sampling.lifts() };
  });
  const { size, vocabulary } = seen.info;
  expect(vocabulary).toMatchObject({ kind: 'scenes', shapes: expect.arrayContaining(['cube']) });
  expect(seen.frames.map(({ step }) => step)).toEqual([1, 2, 3, 4, 5]);
  const sigmas = seen.frames.map(({ sigma }) => sigma);
  expect(sigmas).toEqual(sigmas.toSorted((a, b) => b - a));
  expect(seen.frames[0]).toMatchObject({
    width: size,
    terms: [3 * size ** 2, 3 * size ** 2],
    cosines: [
      [expect.closeTo(1), expect.any(Number)],
      [expect.any(Number), expect.closeTo(1)],
    ],
    report: {
      backend: 'cpu',
      passes: 15,
      settings: { method: 'sum' },
      concepts: expect.arrayContaining(['cube', 'red']),
    },
  });
  expect(seen.lifts.filter(Number.isFinite)).toHaveLength(2);
  const native = nativePicture('cube AND NOT red', { seed: 4, steps: 5, method: 'sum' });
  expect(difference(decodePng(seen.png), native)).toBeLessThan(1);
});

test('verdicts say what was wanted, and settings come back as they were given', async ({ page }) => {
  const seen = await page.evaluate(async () => {
    const model = await Conjoin.loadModel();
    const options = { method: 'logic', guidance: 2.3, firstSigma: 7.1, steps: 6 } as const;
    const sampling = model.sample('red cube at (0.3, 0.5) AND NOT blue sphere at (0.7, 0.5)', options);
    const { report } = await sampling.finish();
    const [typed, sampled] = [await sampling.verdicts(), await sampling.verdicts('sampled')];
    return { report, typed, sampled, recipe: await Conjoin.readRecipe(await sampling.png()), info: model.info };
  });
  const settings = { method: 'logic', guidance: 2.3, firstSigma: 7.1 };
  expect(seen).toMatchObject({ report: { settings, notes: [] }, recipe: { settings } });
  expect(seen.info.methods).toEqual(expect.arrayContaining(['sum', 'logic', 'grounded']));
  expect(seen.sampled.map(({ concept }) => concept)).toEqual(seen.report.concepts);
  expect(seen.typed.toSorted((a, b) => a.concept.localeCompare(b.concept))).toMatchObject([
    { concept: 'blue sphere at (0.7, 0.5)', wanted: false, outcome: 'fails' },
    { concept: 'red cube at (0.3, 0.5)', wanted: true, outcome: 'holds' },
  ]);
});

test('a version 1 PNG is drawn again by its own model, and another says that it will differ', async ({
  page,
  site,
}) => {
  site.mount('/old/', VERSION_1);
  const { png, own, other } = await page.evaluate(async () => {
    const recipe = await Conjoin.readRecipe(await (await fetch('/old/placed.png')).blob());
    const model = await Conjoin.loadModel('/old/scenes.safetensors');
    const redrawing = await model.redrawing(recipe);
    const again = await model.sample(recipe.expression, { ...redrawing.settings, seed: recipe.seed }).png();
    return {
      png: [...new Uint8Array(await again.arrayBuffer())],
      own: redrawing.difference,
      other: (await model.redrawing({ ...recipe, model: 'another' })).difference,
    };
  });
  expect(difference(decodePng(png), decodePng(readFileSync(join(VERSION_1, 'placed.png'))))).toBeLessThan(1);
  expect([own, other]).toEqual([undefined, expect.stringContaining('will differ')]);
});

test('built expressions parse as they were meant, and an error has its place and a fix', async ({ page }) => {
  const { built, typed, error } = await page.evaluate(async () => {
    const { and, at, loadModel, mean, not, or, related, weighted, within } = Conjoin;
    const model = await loadModel();
    const either = weighted(or('green', await model.parse('cyan')), -1.5);
    const boxed = within(mean('cube', related('red', 'left of', 'blue')), [0, 0], [0.5, 1]);
    return {
      built: await model.parse(and(at('red cube', [0.25, 0.6]), either, not(and('sphere', 'yellow')), boxed)),
      typed: await model.parse(
        'red cube at (0.25, 0.6) AND (green OR cyan) :-1.5 AND NOT (sphere AND yellow) AND MEAN(cube, red left of blue) IN (0, 0, 0.5, 1)',
      ),
      error: await model
        .parse('red cuube')
        .catch((cause: unknown) => cause instanceof Conjoin.ConjoinError && [cause.name, cause.span, cause.suggestion]),
    };
  });
  expect(built).toEqual(typed);
  expect(built.type).toBe('and');
  expect(error).toEqual(['ExpressionError', { start: 4, end: 9 }, 'cube']);
});

test('an option of the wrong name or type is refused by name, and costs no worker', async ({ page }) => {
  let workers = 0;
  page.on('worker', () => workers++);
  const outcomes = await page.evaluate(async () => {
    const json = '{"components": [{"mean": [0, 0], "std": 1, "weight": 1, "labels": ["x"]}]}';
    const [model, mixture] = [await Conjoin.loadModel(), await Conjoin.loadMixture(json)];
    const untyped = (value: unknown): never => value as never;
    const sample = (options: object) => () => model.sample('red', { steps: 1, ...options }).finish();
    const calls = [
      sample({ best_of: 2 }),
      sample({ colour: 'red' }),
      sample({ seed: 3n }),
      sample({ guidance: () => 1 }),
      sample({ solver: 'euler' }),
      () => model.sample(untyped(undefined)).finish(),
      () => model.parse(untyped(7)),
      () => Conjoin.loadModel('scenes', untyped({ onprogress: () => 0 })),
      () => Conjoin.loadModel(untyped(7)),
      () => Conjoin.readRecipe(untyped('picture.png')),
      () => Conjoin.loadMixture(untyped({})),
      () => mixture.sample('x', untyped({ count: 3n })).finish(),
      () => mixture.product('x', untyped(1n), { reach: 1, cells: 2 }),
      sample({ seed: null, method: undefined }),
    ];
    const messages = [];
    for (const call of calls)
      messages.push(
        await Promise.resolve()
          .then<unknown>(call)
          .then(() => 'it ran', String),
      );
    return messages;
  });
  expect(outcomes).toEqual(
    [
      /^SettingsError: .*`best_of`: did you mean `bestOf`/,
      /^SettingsError: .*`colour`: choose from .*steps/,
      /^SettingsError: seed must be a number, not a bigint/,
      /^SettingsError: guidance must be a number, not a function/,
      /^SettingsError: solver must be one of/,
      /^ExpressionError: .*not undefined/,
      /^ExpressionError: .*not number/,
      /^SettingsError: .*did you mean `onProgress`/,
      /^ModelError: .*not Number/,
      /^RecipeError: .*not String/,
      /^SettingsError: .*JSON must be a string/,
      /^SettingsError: count must be a number/,
      /^SettingsError: guidance must be a number/,
      /^it ran$/,
    ].map((pattern): unknown => expect.stringMatching(pattern)),
  );
  expect(workers).toBe(1);
});

test('an abort stops the work, and the model goes on', async ({ page }) => {
  const outcomes = await page.evaluate(async () => {
    const model = await Conjoin.loadModel();
    const controller = new AbortController();
    const options = { steps: 2000, signal: controller.signal };
    const iterate = async (): Promise<void> => {
      for await (const { step } of model.sample('red', options)) if (step > 1) controller.abort();
    };
    const works = [iterate(), model.sample('blue', options).finish(), model.sample('green', options).png()];
    const name = (work: Promise<unknown>) =>
      work.then(
        () => 'finished',
        (error: unknown) => (error as Error).name,
      );
    const aborted = await Promise.all(works.map(name));
    return [
      ...aborted,
      await name(Conjoin.loadModel('scenes', options)),
      await name(model.sample('red', { steps: 1 }).finish()),
    ];
  });
  expect(outcomes).toEqual(['AbortError', 'AbortError', 'AbortError', 'AbortError', 'finished']);
  const sent = await messages();
  await animationFrames(page);
  expect(await messages()).toBe(sent);
});

test('disposing of a model ends its samplings and nobody else’s, and the last ends the worker', async ({ page }) => {
  await page.clock.install();
  const outcomes = await page.evaluate(async () => {
    const [first, second] = await Promise.all([Conjoin.loadModel(), Conjoin.loadModel()]);
    const running = first.sample('red', { steps: 2000 }).finish().catch(String);
    first.dispose();
    first.dispose();
    const all = [
      await running,
      await first.parse('red').catch(String),
      (await second.sample('red', { steps: 2 }).finish()).step,
    ];
    second.dispose();
    return all;
  });
  expect(outcomes).toEqual([
    expect.stringMatching(/^InvalidStateError/),
    expect.stringMatching(/^InvalidStateError/),
    2,
  ]);
  await page.clock.fastForward(31_000);
  await expect.poll(() => page.workers().length).toBe(0);
  expect(await page.evaluate(async () => (await (await Conjoin.loadModel()).parse('RED')).text)).toBe('red');
});

test('a recipe is read from a PNG of the native program, and from nothing else', async ({ page }) => {
  const read = (bytes: Buffer) =>
    page.evaluate((list) => Conjoin.readRecipe(new Uint8Array(list)).catch(String), [...bytes]);
  const recipe = await read(nativePng('blue sphere', { seed: 8, steps: 2, solver: 'ddim' }));
  expect(recipe).toMatchObject({ expression: 'blue sphere', seed: 8, settings: { steps: 2, solver: 'ddim' } });
  expect(await read(Buffer.from('not a picture'))).toMatch(/^RecipeError: this is not a readable PNG/);
});

test('a mixture is sampled towards its conjunction, and only a swirl gives it curl', async ({ page }) => {
  const seen = await page.evaluate(async () => {
    const corner = (mean: number[], labels: string[]) => ({ mean, std: 0.2, weight: 1, labels });
    const components = [
      corner([1, 1], ['a', 'b']),
      corner([1, -1], ['a']),
      corner([-1, 1], ['b']),
      corner([-1, -1], []),
    ];
    const json = JSON.stringify({ components });
    const [mixture, swirled] = await Promise.all([Conjoin.loadMixture(json), Conjoin.loadMixture(json, { swirl: 1 })]);
    const [both, grid] = [Conjoin.and(Conjoin.label('a'), 'b'), { reach: 2, cells: 32 }];
    const { points } = await mixture.sample(both, { count: 500, steps: 50, guidance: 1 }).finish();
    const largest = (map: Float32Array): number => Math.max(...map.map(Math.abs));
    return {
      count: points.length / 2,
      toConjunction: await mixture.distance(points, await mixture.conjunction(both, grid), grid),
      toProduct: await mixture.distance(points, await mixture.product(both, 1, grid), grid),
      toOther: await mixture.distance(points, await mixture.conjunction('a AND NOT b', grid), grid),
      dependence: largest(await mixture.dependence(both, 0.5, grid)),
      curls: [largest(await mixture.curl(both, 1, 1, grid)), largest(await swirled.curl(both, 1, 1, grid))],
      bad: await Conjoin.loadMixture('{}').catch(String),
    };
  });
  expect(seen.count).toBe(500);
  expect(Math.max(seen.toConjunction, seen.toProduct)).toBeLessThan(0.1);
  expect(seen.toOther).toBeGreaterThan(1);
  expect(seen.dependence).toBeLessThan(0.01);
  expect(seen.curls[1]).toBeGreaterThan(20 * (seen.curls[0] ?? Infinity));
  expect(seen.bad).toMatch(/^ModelError: the mixture file is not valid/);
});

test('a server-side build can import every entry, and no DOM is touched', () => {
  const urls = ['module/api.js', 'module/widget.js', 'module/lab.js', 'conjoin.js'].map(
    (path) => pathToFileURL(join(DIST, path)).href,
  );
  const script = `
    const [api, widget] = await Promise.all(${JSON.stringify(urls)}.map((url) => import(url)));
    console.log(typeof api.loadModel, typeof widget.ConjoinSampler, typeof document, typeof HTMLElement);`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' });
  expect(printed).toBe('function function undefined undefined\n');
});
