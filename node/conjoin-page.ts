#!/usr/bin/env node
// `conjoin page`, as a command of its own.
import { fail, runCommand } from './command.ts';
import { page } from './page.ts';

await runCommand(page, process.argv.slice(2)).catch(fail);
