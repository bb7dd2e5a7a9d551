import { attributesOf, judgeExamples, pictureOf } from '../../scripts/judge-examples.ts';
import type { Example } from '../../www/playground/examples/example.ts';
import { OPENING, SHIPPED_EXAMPLES, stateOf } from '../../www/playground/examples/index.ts';
import { expect, test } from './support/fixtures.ts';
import { difference } from './support/pictures.ts';
import { Playground } from './support/playground.ts';

test('a picture is there on arrival', async ({ page, site }) => {
  const playground = await Playground.open(page, site.url('/'));
  await playground.shows(OPENING.expression);
  await expect(playground.model).toHaveValue(OPENING.model);
  await expect(page.locator('#ran')).toHaveText(/Drawn on CPU by the \w+ method/, { useInnerText: true });
});

for (const [model, examples] of Object.entries(SHIPPED_EXAMPLES)) {
  const seedOf = (example: Example): number => stateOf(model, example, 'why').seed;

  test(`the judge finds that each example of ${model} bears out its caption`, () => {
    const verdicts = judgeExamples(model, examples, (example) => seedOf(example) + 1);
    const untrue = examples.filter((example, index) => !verdicts[index]?.[seedOf(example)]);
    expect(
      untrue.map(({ title }) => title),
      'run `npm run examples`',
    ).toEqual([]);
  });

  test(`each example of ${model} opens on the picture that was judged`, async ({ page, site }) => {
    const playground = await Playground.linked(page, site, { model, seed: 99, steps: 1 });
    for (const example of examples) {
      const { title, expression, caption } = example;
      const chip = page.locator('#examples').getByRole('button', { name: title, exact: true });
      await chip.click();
      const options = { ...attributesOf(example), seed: seedOf(example) };
      const judged = pictureOf(model, example, options.seed);
      expect(difference(await playground.draws(expression, options), judged), title).toBeLessThan(1);
      await expect(chip).toHaveAttribute('aria-pressed', 'true');
      await expect(page.locator('#caption')).toHaveText(caption.replaceAll('`', ''));
    }
  });
}
