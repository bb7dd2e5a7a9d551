// What the package's commands share.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';

import { SETTINGS } from '../www/api/generated.ts';
import { attributeOf, type PictureRequest, readRequest } from '../www/widget/attributes.ts';

export type Flags = Record<string, string | undefined>;

export interface Call {
  expression: string;
  out: string;
  flags: Flags;
  /** The values of the flag that may be given several times. */
  list: string[];
}

export interface Command {
  usage: string;
  /** Besides `--model` and `--out`. */
  flags: string[];
  list: string;
  takesExpression?: true;
  run(call: Call): Promise<void>;
}

export const SAMPLING_FLAGS = ['seed', ...Object.keys(SETTINGS).map(attributeOf)];
export const SAMPLING_USAGE = `  --with NAME=FILE
                 An adapter or a second model, for @NAME. It may be given several times
  ${SAMPLING_FLAGS.map((name) => `--${name}`).join(', ')}
                 As the attributes of <conjoin-sampler>`;

export const requestOf = (flags: Flags): PictureRequest => readRequest({ getAttribute: (name) => flags[name] ?? null });

/** An interrupted write leaves what was there. */
export function writeWhole(path: string, contents: string | Uint8Array): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents);
  renameSync(draft, path);
}

export function fail(error: unknown): void {
  console.error(`error: ${(error as Error).message}`);
  process.exitCode = 2;
}

export async function runCommand(command: Command, args: string[]): Promise<void> {
  const texts = Object.fromEntries(
    ['model', 'out', ...command.flags].map((name) => [name, { type: 'string' } as const]),
  );
  const several = { [command.list]: { type: 'string', multiple: true } } as const;
  const options = { ...texts, ...several, help: { type: 'boolean', short: 'h' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: command.takesExpression });
  if (values.help) {
    console.log(command.usage);
    return;
  }
  const { [command.list]: list = [], ...rest } = values as Record<string, unknown>;
  const [[expression, extra], { out, ...flags }] = [positionals, rest as Flags];
  if (out === undefined || (command.takesExpression && expression === undefined)) {
    const needed = command.takesExpression ? 'an expression and --out are both' : '--out is';
    throw new Error(`${needed} needed\n\n${command.usage}`);
  }
  if (extra !== undefined) throw new Error(`"${extra}" is one argument too many: put the expression in quotes`);
  await command.run({ expression: expression ?? '', out, flags, list: list as string[] });
}
