import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from '@playwright/test';

import { ROOT } from '../../scripts/site/paths.ts';
import { test } from '../browser/support/outside.ts';
import { expectViteProjectDraws } from './vite-project.ts';

test('a Vite project draws from the tarball, with no Rust', async ({ folder, site, page }) => {
  const tarball = folder.join(folder.run('npm', 'pack', '--silent', ROOT).trim());
  folder.env.PATH = folder.env.PATH?.split(delimiter)
    .filter((path) => !existsSync(join(path, 'cargo')))
    .join(delimiter);
  expect(() => folder.run('cargo', '--version')).toThrow('ENOENT');
  await expectViteProjectDraws(tarball, folder, site, page);
});
