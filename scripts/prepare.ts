// npm's `prepare` hook, which builds the package for `npm pack` and for an install from a git URL. npm also runs it
// after installing a checkout's own dependencies, when nobody has asked for a build.
import { execSync } from 'node:child_process';
import { relative } from 'node:path';

import { ROOT } from './site/paths.ts';

const { INIT_CWD = ROOT, npm_command: command = '' } = process.env;
const isOwnInstall = ['install', 'ci'].includes(command) && !relative(ROOT, INIT_CWD).startsWith('..');

// `npm pack` prints the tarball's name on stdout, for scripts to read.
if (!isOwnInstall) execSync('npm run build:package', { cwd: ROOT, stdio: ['ignore', process.stderr, process.stderr] });
