import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';

import { ROOT } from '../../scripts/site/paths.ts';
import { test } from '../browser/support/outside.ts';
import { colourAt, decodePng } from '../browser/support/pictures.ts';
import { PLACED } from '../browser/support/widgets.ts';

test('cargo install of the last commit gives a conjoin that samples', ({ folder }) => {
  // In a shared target folder, it would take away the binary that the other checks run.
  const places = ['--root', folder.path, '--target-dir', folder.join('target')];
  folder.run('cargo', 'install', '--locked', '--git', pathToFileURL(ROOT).href, ...places);
  folder.run(folder.join('bin', 'conjoin'), 'sample', PLACED, '--seed', '7', '--out', 'picture.png');
  const picture = decodePng(readFileSync(folder.join('picture.png')));
  expect([colourAt(picture, 0.25, 0.6), colourAt(picture, 0.7, 0.4)]).toEqual(['red', 'blue']);
});
