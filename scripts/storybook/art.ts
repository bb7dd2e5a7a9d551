// Writes the storybook's two atlases. The things are Microsoft's Fluent Emoji (MIT): a row for each kind, in its own
// colours and then in each paint.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

import { Resvg } from '@resvg/resvg-js';
import { PNG } from 'pngjs';

import { type Paint, recolour, type Rgb } from './recolour.ts';
import { at, SCENERY } from './scenery.ts';

const FOLDER = 'src/worlds/storybook/art';
const CELL = 48;

/** In the order of `Colour` in src/worlds/storybook/kinds.rs. */
// prettier-ignore
const PAINTS: Paint[] = [
  [[132, 18, 38], [232, 52, 54], [255, 150, 130]], // red
  [[190, 122, 14], [255, 212, 44], [255, 248, 184]], // yellow
  [[12, 88, 54], [40, 172, 78], [166, 236, 150]], // green
  [[24, 52, 148], [52, 128, 244], [166, 214, 255]], // blue
  [[72, 30, 132], [154, 82, 226], [220, 182, 255]], // purple
  [[186, 58, 128], [255, 138, 194], [255, 222, 238]], // pink
];

/** The body's colours, where the commonest colour is not all of it. */
// prettier-ignore
const BODIES: Record<string, Rgb[]> = {
  duck: [[215, 205, 225], [110, 70, 62], [80, 135, 40]],
  chicken: [[170, 95, 70], [95, 130, 115], [110, 70, 62]],
  penguin: [[76, 42, 112]],
  owl: [[115, 80, 62]],
  bee: [[240, 180, 70]],
  butterfly: [[250, 90, 80], [255, 100, 30]],
  bus: [[255, 180, 55], [255, 140, 70], [222, 208, 222]],
  truck: [[240, 190, 75], [255, 140, 55]],
  train: [[230, 45, 95], [80, 70, 85]],
  bicycle: [[245, 65, 100], [255, 170, 60]],
  boat: [[255, 215, 70], [235, 110, 70]],
  airplane: [[190, 180, 210], [70, 130, 215]],
  rocket: [[225, 212, 228]],
  ufo: [[175, 170, 185], [215, 210, 220]],
  house: [[228, 170, 125]],
  tent: [[245, 60, 125], [220, 50, 110]],
  mushroom: [[250, 75, 100], [235, 50, 80]],
  balloon: [[215, 40, 70], [185, 40, 110]],
  kite: [[130, 225, 90], [250, 70, 70], [255, 220, 60], [80, 225, 255], [60, 205, 130], [255, 130, 80]],
  palm: [[125, 175, 55], [85, 135, 45]],
  sunflower: [[255, 215, 70]],
};

/** The boat is lowered until its strip of water leaves the cell. */
const BOAT = '<svg y="6" width="32" height="24" viewBox="0 0 32 24">';

/** The emoji that only the adapters' pictures have: each one's name, its scale, and how far down its cell it starts. */
// prettier-ignore
const THEMED: [string, number, number][] = [['octopus', 1.5, 0], ['coral', 1, 16], ['bubbles', 0.5, 0], ['tropical-fish', 0.5, 0]];

/** Straight RGBA. */
function rasterise(body: string, viewBox: string, width: number): Uint8Array {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${viewBox}">${body}</svg>`;
  const options = { fitTo: { mode: 'width', value: width }, font: { loadSystemFonts: false } } as const;
  return PNG.sync.read(new Resvg(svg, options).render().asPng()).data;
}

function writeAtlas(name: string, rows: Uint8Array[][], width: number): void {
  const atlas = new PNG({ width: width * (rows[0]?.length ?? 0), height: CELL * rows.length });
  rows.forEach((sprites, row) => {
    sprites.forEach((sprite, column) => {
      for (let pixel = 0; pixel < width * CELL; pixel++) {
        const [x, y] = [column * width + (pixel % width), row * CELL + Math.floor(pixel / width)];
        if (sprite[4 * pixel + 3]) atlas.data.set(sprite.subarray(4 * pixel, 4 * pixel + 4), 4 * (y * atlas.width + x));
      }
    });
  });
  writeFileSync(`${FOLDER}/${name}.png`, PNG.sync.write(atlas));
}

const read = (file: string): unknown => JSON.parse(readFileSync(file, 'utf8'));
const kinds = read(`${FOLDER}/kinds.json`) as { word: string; emoji: string }[];
const emojiFile = createRequire(import.meta.url).resolve('@iconify-json/fluent-emoji/icons.json');
const { icons } = read(emojiFile) as { icons: Record<string, { body: string }> };

function drawingOf(emoji: string): string {
  const body = icons[emoji]?.body;
  if (body === undefined) throw new Error(`Fluent Emoji has no ${emoji}`);
  return body;
}

const things = kinds.map(({ word, emoji }) => {
  const body = drawingOf(emoji);
  const own = rasterise(word === 'boat' ? `${BOAT}${body}</svg>` : body, '0 0 32 32', CELL);
  return [own, ...PAINTS.map((paint) => recolour(own, paint, BODIES[word]))];
});
writeAtlas('things', things, CELL);

const themed = THEMED.map(([emoji, scale, top]) => at([0, top], scale, drawingOf(emoji)));
const scenery = [...SCENERY, ...themed].map((body) => [rasterise(body, '0 0 96 48', 2 * CELL)]);
writeAtlas('scenery', scenery, 2 * CELL);
