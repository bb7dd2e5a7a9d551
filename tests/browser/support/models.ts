// Altered copies of the shipped model file, and small models.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from '@playwright/test';

import { ROOT } from '../../../scripts/site/paths.ts';
import { NATIVE, SCENES } from './pictures.ts';

export const VERSION_1 = join(ROOT, 'tests', 'fixtures', 'version-1');

export const scenesBytes = (): Buffer => readFileSync(SCENES);

interface Card {
  version: number;
  known_answer: number[];
  vocabulary: { colours: string[] };
}

export function withCard(edit: (card: Card) => void, bytes = scenesBytes()): Buffer {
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
  const bytes = readFileSync(join(VERSION_1, 'scenes.safetensors'));
  bytes.writeUInt16LE(0x7e00, bytes.length - 2);
  return bytes;
}

/** The shipped model with its first weight changed by the least amount: a good file with another hash. */
export function otherWeights(): Buffer {
  const bytes = scenesBytes();
  const first = 8 + Number(bytes.readBigUInt64LE());
  bytes.writeUInt8(bytes.readUInt8(first) ^ 1, first);
  return bytes;
}

function written(name: string, ...command: string[]): string {
  const out = test.info().outputPath(`${name}.safetensors`);
  execFileSync(NATIVE, [...command, '--out', out], { stdio: 'pipe' });
  return out;
}

/** The path of a trained model of the labels `red` and `blue`, so small that a software adapter is quick with it. */
export const tinyModel = (): string => written('tiny', 'convert', '--model', join(VERSION_1, 'labels.safetensors'));

/** The path of a barely trained model of those labels, whose pictures are 24 × 16. */
export const wideModel = (): string =>
  written('wide', 'train', '--images', join(VERSION_1, 'pictures'), '--size', '24x16', '--steps', '3', '--batch', '2');
