// Pictures from the page and from the native program, and ways to compare them.
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Locator } from '@playwright/test';
import { PNG } from 'pngjs';

import { ROOT } from '../../../scripts/site/paths.ts';
import type { Report } from '../../../www/api/index.ts';

export const NATIVE = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'release', 'conjoin');
export const SCENES = join(ROOT, 'models', 'scenes.safetensors');

export type Picture = Pick<PNG, 'width' | 'height' | 'data'>;

export const decodePng = (bytes: Uint8Array | number[]): Picture => PNG.sync.read(Buffer.from(bytes));

export const decodeDataUrl = (url: string): Picture => decodePng(Buffer.from(url.slice(url.indexOf(',')), 'base64'));

/** `conjoin sample`, with options such as `{ seed: 7, 'best-of': 2 }`. */
export function nativePng(expression: string, options: Record<string, string | number> = {}): Buffer {
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'conjoin-'));
  const folder = scratch.path;
  const out = join(folder, 'picture.png');
  const { with: companions = '', ...rest } = options;
  const flags = Object.entries({ model: SCENES, ...rest, out }).flatMap(([name, value]) => [`--${name}`, value]);
  flags.push(...(String(companions).match(/\S+/g) ?? []).flatMap((companion) => ['--with', companion]));
  execFileSync(NATIVE, ['sample', expression, ...flags.map(String)], { stdio: 'pipe' });
  return readFileSync(out);
}

export const nativePicture = (...args: Parameters<typeof nativePng>): Picture => decodePng(nativePng(...args));

/** The native program's picture for what a widget says that it sampled. */
export function reportedPicture(
  { expression, seed, settings: { steps, guidance, method, solver } }: Report,
  model = 'scenes',
): Picture {
  return nativePicture(expression, { model, seed, steps, guidance, method, solver });
}

/** What is on the canvas of a widget. */
export async function canvasPicture(widget: Locator): Promise<Picture> {
  return decodeDataUrl(await widget.locator('canvas').evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL()));
}

/** The mean absolute difference, in grey levels. */
export function difference(first: Picture, second: Picture): number {
  if (first.data.length !== second.data.length) return Infinity;
  const total = first.data.reduce((sum, value, at) => sum + Math.abs(value - second.data.readUInt8(at)), 0);
  return total / (3 * first.width * first.height);
}

const HUES = ['red', 'yellow', 'green', 'cyan', 'blue', 'purple'] as const;

/** The colour of the 3×3 pixels at a place, given in fractions of the picture. */
export function colourAt({ width, height, data }: Picture, x: number, y: number): (typeof HUES)[number] | 'grey' {
  const centre = Math.floor(y * height) * width + Math.floor(x * width);
  const patch = [-width, 0, width].flatMap((row) => [-1, 0, 1].map((column) => centre + row + column));
  const mean = (channel: number): number => patch.reduce((sum, at) => sum + data.readUInt8(4 * at + channel), 0) / 9;
  const [red, green, blue] = [mean(0), mean(1), mean(2)];
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 40) return 'grey';
  const turns = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) / (2 * Math.PI);
  return HUES[(Math.round(6 * turns) + 6) % 6] ?? 'grey';
}
