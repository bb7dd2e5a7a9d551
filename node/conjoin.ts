#!/usr/bin/env node
// The package's command: the part of the native one that an author needs, with no Rust.
import { type Command, fail, runCommand } from './command.ts';
import { convert } from './convert.ts';
import { page } from './page.ts';
import { sample } from './sample.ts';

const USAGE = `Composable Diffusion, in Node

Usage: conjoin COMMAND [--help]

Commands:
  sample   Draw pictures of an expression
  convert  Write a model, a diffusers pipeline or an adapter as one compact file
  page     Write one HTML file that samples an expression, and works offline

Training, evaluation and the rest are in the native command, which \`cargo install\` builds.`;

const COMMANDS = new Map<string, Command>(Object.entries({ sample, convert, page }));

const [name = '--help', ...args] = process.argv.slice(2);
const command = COMMANDS.get(name);
if (command) await runCommand(command, args).catch(fail);
else if (name === '--help' || name === '-h') console.log(USAGE);
else fail(new Error(`there is no command "${name}" here\n\n${USAGE}`));
