// Altered copies of the shipped model file.
import { readFileSync } from 'node:fs';

import { SCENES } from './pictures.ts';

export const scenesBytes = (): Buffer => readFileSync(SCENES);

interface Card {
  version: number;
  vocabulary: { colours: string[] };
}

export function withCard(edit: (card: Card) => void): Buffer {
  const bytes = scenesBytes();
  const end = 8 + Number(bytes.readBigUInt64LE());
  const header = JSON.parse(bytes.toString('utf8', 8, end)) as { __metadata__: { 'conjoin.model': string } };
  const card = JSON.parse(header.__metadata__['conjoin.model']) as Card;
  edit(card);
  header.__metadata__['conjoin.model'] = JSON.stringify(card);
  const [length, json] = [Buffer.alloc(8), Buffer.from(JSON.stringify(header))];
  length.writeBigUInt64LE(BigInt(json.length));
  return Buffer.concat([length, json, bytes.subarray(end)]);
}

/** An author's own model: it calls its first colour by another word. */
export const withColour = (word: string): Buffer => withCard((card) => (card.vocabulary.colours[0] = word));

export function withNan(): Buffer {
  const bytes = scenesBytes();
  bytes.writeUInt16LE(0x7e00, bytes.length - 2);
  return bytes;
}

/** The shipped model with its last weight changed by the least amount: a good file with another hash. */
export function otherWeights(): Buffer {
  const bytes = scenesBytes();
  bytes.writeUInt8(bytes.readUInt8(bytes.length - 2) ^ 1, bytes.length - 2);
  return bytes;
}
