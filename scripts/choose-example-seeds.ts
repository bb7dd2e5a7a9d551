// Gives each example the first seed whose picture bears out its caption. Arguments name models; with none, all are done.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { SEEDS, SHIPPED_EXAMPLES } from '../www/playground/examples/index.ts';
import { judgeExamples } from './judge-examples.ts';
import { WWW } from './site/paths.ts';

/** Those that "More seeds" shows first. */
const TRIED = 12;
/** A caption that few seeds bear out would mislead, whichever seed it opened on. */
const FEWEST = 3;

const wanted = process.argv.slice(2);
for (const [model, examples] of Object.entries(SHIPPED_EXAMPLES)) {
  if (wanted.length > 0 && !wanted.includes(model)) continue;
  const verdicts = judgeExamples(model, examples, () => TRIED);
  const chosen = examples.map(({ title, claim }, index) => {
    const seeds = (verdicts[index] ?? []).flatMap((isBorneOut, seed) => (isBorneOut ? [seed] : []));
    const advice = seeds.length < FEWEST ? ': too few, so change the example' : '';
    console.log(`${model}, ${title}: "${claim}" on ${seeds.length} of ${TRIED} seeds (${seeds.join(' ')})${advice}`);
    if (advice) process.exitCode = 1;
    return [title, seeds[0] ?? 0] as const;
  });
  SEEDS[model] = Object.fromEntries(chosen);
}
writeFileSync(join(WWW, 'playground', 'examples', 'seeds.json'), `${JSON.stringify(SEEDS, null, 2)}\n`);
