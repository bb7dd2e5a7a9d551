// For checks that install and build things outside the checkout, as a user would.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from '@playwright/test';

import config from '../../../playwright.config.ts';
import { test as base } from './fixtures.ts';

/** Some of these checks compile the Rust from nothing. */
export const slowConfig = defineConfig({ ...config, testDir: '.', timeout: 2 * 60 * 60_000 });

export class Folder {
  readonly path = mkdtempSync(join(tmpdir(), 'conjoin-'));
  /** Without what `npm run` and our own settings add, which would point a command back at the checkout. */
  readonly env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_(registry|cache)$)|INIT_CWD$|CONJOIN_)/.test(name),
    ),
  );

  join(...names: string[]): string {
    return join(this.path, ...names);
  }

  /** Runs a command here, and gives what it printed. */
  run(command: string, ...args: string[]): string {
    return execFileSync(command, args, {
      cwd: this.path,
      env: this.env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
  }
}

export const test = base.extend<{ folder: Folder }>({
  folder: async ({}, use) => {
    const folder = new Folder();
    await use(folder);
    rmSync(folder.path, { recursive: true });
  },
});
