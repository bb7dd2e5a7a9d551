// Installs Chromium if there is none: the system's package where we may, and otherwise Playwright's download.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

import { chromiumPath } from './browsers.ts';

if (!existsSync(chromiumPath())) {
  if (process.env.CHROMIUM !== undefined) throw new Error(`CHROMIUM names ${chromiumPath()}, which does not exist`);
  const isDebianRoot = process.getuid?.() === 0 && existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release');
  const command = isDebianRoot
    ? 'apt-get update && apt-get install --yes --no-install-recommends chromium fonts-liberation'
    : 'npx playwright install --with-deps --no-shell chromium';
  execSync(command, { stdio: 'inherit' });
}
