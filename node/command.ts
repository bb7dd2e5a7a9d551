// What the package's commands share.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';

import { SETTINGS } from '../www/api/generated.ts';
import { shippedModels } from '../www/api/index.ts';
import { attributeOf, type PictureRequest, readRequest } from '../www/widget/attributes.ts';

export type Flags = Record<string, string | undefined>;

export interface Command {
  usage: string;
  /** Besides `--model`, `--out` and the sampling flags. */
  flags: string[];
  run(expression: string, out: string, flags: Flags): Promise<void>;
}

export const SAMPLING_FLAGS = ['seed', ...Object.keys(SETTINGS).map(attributeOf)];
export const SAMPLING_USAGE = `  ${SAMPLING_FLAGS.map((name) => `--${name}`).join(', ')}
                 As the attributes of <conjoin-sampler>`;

export const requestOf = (flags: Flags): PictureRequest => readRequest({ getAttribute: (name) => flags[name] ?? null });

/** To the API, a file's name needs a `.` or a `/`. */
export const modelSource = (name: string): string =>
  shippedModels.includes(name) || /[./:]/.test(name) ? name : `./${name}`;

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
  const names = ['model', 'out', ...SAMPLING_FLAGS, ...command.flags];
  const texts = Object.fromEntries(names.map((name) => [name, { type: 'string' } as const]));
  const options = { ...texts, help: { type: 'boolean', short: 'h' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) {
    console.log(command.usage);
    return;
  }
  const [[expression, extra], { out, ...flags }] = [positionals, values as Flags];
  if (expression === undefined || out === undefined) {
    throw new Error(`an expression and --out are both needed\n\n${command.usage}`);
  }
  if (extra !== undefined) throw new Error(`"${extra}" is one argument too many: put the expression in quotes`);
  await command.run(expression, out, flags);
}
