import { pathToFileURL } from 'node:url';

import { ROOT } from '../../scripts/site/paths.ts';
import { test } from '../browser/support/outside.ts';
import { expectViteProjectDraws } from './vite-project.ts';

test('a Vite project draws from the git URL of the last commit', async ({ folder, site, page }) => {
  await expectViteProjectDraws(`git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`, folder, site, page);
});
