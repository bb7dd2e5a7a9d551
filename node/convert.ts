// `conjoin convert`
import { existsSync } from 'node:fs';
import { basename } from 'node:path';

import { version } from '../package.json' with { type: 'json' };
import { engineAt } from '../www/engine/engine.ts';
import { type Command, writeWhole } from './command.ts';
import { bytesOf, CLASS_FLAGS, CLASS_USAGE, sourceOf } from './sources.ts';

export const convert: Command = {
  usage: `Write a model, a diffusers pipeline or an adapter as one compact file

Usage: conjoin convert --model NAME|FILE|DIR|URL --out MODEL.safetensors [OPTIONS]

Options:
  --bits N       For each weight: 16, or from 4 to 8 [default: 8]
  --set NAME=VALUE
                 Change one of the model's sampling defaults, as in steps=12. It may be given several times
${CLASS_USAGE}`,
  flags: ['bits', ...CLASS_FLAGS],
  list: 'set',

  async run({ out, flags, list: set }) {
    const { model, bits = '8' } = flags;
    if (model === undefined) throw new Error(`--model is needed\n\n${this.usage}`);
    if (!/^([4-8]|16)$/.test(bits)) throw new Error(`--bits must be 16, or from 4 to 8, not ${bits}`);
    if (!/\.safetensors$/i.test(out)) throw new Error(`--out must end in .safetensors, and ${out} does not`);
    if (existsSync(out)) throw new Error(`${out} exists: choose another --out`);
    // Model files get published, and a path can give away its owner's name.
    const changes = set.map((change) => ` --set ${change}`).join('');
    const command = `npx conjoin convert --model ${basename(model.replace(/[?#].*/, ''))} --bits ${bits}${changes}`;
    const conversion = JSON.stringify({ bits: Number(bits), set, origin: { commit: version, command } });
    const source = await bytesOf(sourceOf(model, flags));
    const converted = await engineAt(0, new AbortController().signal).call('convert', [source, conversion]);
    writeWhole(out, converted);
    console.error(`wrote ${out}: ${(converted.length / 1e6).toFixed(2)} MB`);
  },
};
