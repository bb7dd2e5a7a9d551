// Writes the pictures and the table that models/faces.safetensors is trained on: DiceBear's pixel-art avatars (CC0).
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { createAvatar } from '@dicebear/core';
import * as pixelArt from '@dicebear/pixel-art';
import { Resvg } from '@resvg/resvg-js';

const PICTURES = 20_000;
const ATTRIBUTES = ['smiling', 'glasses', 'beard', 'hat', 'long hair'] as const;
type Attribute = (typeof ATTRIBUTES)[number];
/** No picture has all of these, so a model can draw them together only by composing. */
const HELD_OUT: Attribute[] = ['glasses', 'beard', 'hat'];
const BACKGROUNDS = ['b6e3f4', 'c0aede', 'd1f4d9', 'ffd5dc', 'fff3c4'];

function variants<Part extends 'mouth' | 'hair'>(part: Part, prefix: string): NonNullable<pixelArt.Options[Part]> {
  const { default: names } = pixelArt.schema.properties?.[part] as { default: string[] };
  return names.filter((name) => name.startsWith(prefix)) as NonNullable<pixelArt.Options[Part]>;
}

function draw(seed: number, has: Set<Attribute>): Buffer {
  const percent = (attribute: Attribute): number => (has.has(attribute) ? 100 : 0);
  const avatar = createAvatar(pixelArt, {
    seed: `face ${String(Math.sin(seed))}`,
    size: 16,
    backgroundColor: BACKGROUNDS,
    mouth: variants('mouth', has.has('smiling') ? 'happy' : 'sad'),
    hair: variants('hair', has.has('long hair') ? 'long' : 'short'),
    glassesProbability: percent('glasses'),
    beardProbability: percent('beard'),
    hatProbability: percent('hat'),
  });
  // A beard's mask is painted in the hair's colour, which all but hides a dark beard. White shows every beard.
  const svg = avatar.toString().replace(/(<mask id="beard[^>]*><path[^>]* fill=")[^"]*/, '$1#fff');
  return new Resvg(svg, { font: { loadSystemFonts: false } }).render().asPng();
}

const [folder, count = PICTURES] = process.argv.slice(2);
if (folder === undefined) throw new Error('name the folder to write');
mkdirSync(folder, { recursive: true });

const rows = [['file_name', ...ATTRIBUTES].join(',')];
// The bits of a counter go through every combination equally often.
for (let seed = 0; rows.length <= Number(count); seed++) {
  const has = new Set(ATTRIBUTES.filter((_, bit) => (seed >> bit) % 2 === 1));
  if (HELD_OUT.every((attribute) => has.has(attribute))) continue;
  const name = `${String(seed).padStart(5, '0')}.png`;
  writeFileSync(join(folder, name), draw(seed, has));
  rows.push([name, ...ATTRIBUTES.map((attribute) => (has.has(attribute) ? 'yes' : 'no'))].join(','));
}
writeFileSync(join(folder, 'metadata.csv'), `${rows.join('\n')}\n`);
