import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from '@playwright/test';

import { ROOT } from '../../scripts/site/paths.ts';
import { test } from '../browser/support/outside.ts';
import { decodePng, difference, nativePicture } from '../browser/support/pictures.ts';
import { expectViteProjectDraws } from './vite-project.ts';

test('a Vite project and Node draw from the tarball, with no Rust', async ({ folder, site, page }) => {
  const tarball = folder.join(folder.run('npm', 'pack', '--silent', ROOT).trim());
  folder.env.PATH = folder.env.PATH?.split(delimiter)
    .filter((path) => !existsSync(join(path, 'cargo')))
    .join(delimiter);
  expect(() => folder.run('cargo', '--version')).toThrow('ENOENT');
  await expectViteProjectDraws(tarball, folder, site, page);

  folder.run('npx', '--no', 'conjoin', 'sample', 'red cube', '--steps', '3', '--out', 'command.png');
  const script = `
    import { loadModel } from 'conjoin';
    const png = await (await loadModel()).sample('red cube', { steps: 3 }).png();
    await (await import('node:fs/promises')).writeFile('api.png', png.stream());`;
  folder.run('node', '--input-type=module', '--eval', script);
  for (const name of ['command.png', 'api.png']) {
    const picture = decodePng(readFileSync(folder.join(name)));
    expect(difference(picture, nativePicture('red cube', { steps: 3 }))).toBeLessThan(1);
  }
});
