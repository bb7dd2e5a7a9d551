// A figure as a file: on white, with its heading, settings, key and caption, so that it can stand alone on a slide.
import { element } from '../../widget/dom.ts';
import type { Block, Figure } from '../figure.ts';
import { type KeyEntry, SWATCH_SIZE } from '../key.ts';
import { moved, shape } from '../svg.ts';
import { FONT, line, MUTED, paragraph, stack, widthOf } from './layout.ts';
import { panelsBlock, rowWidth } from './panels.ts';

const PADDING = 28;
/** Pixels of a PNG to each unit: two plots side by side are then sharp on a projector. */
const PNG_SCALE = 3;

export interface Words {
  heading: string;
  conditions: string[];
  caption: string;
}

export interface Sheet {
  svg: string;
  width: number;
  height: number;
}

function keyBlock(entries: KeyEntry[], width: number): Block {
  const [type, rowHeight] = [{ size: 13 }, 22];
  let [x, y] = [0, 0];
  const shapes = entries.map(({ words, swatch }) => {
    const length = SWATCH_SIZE + 7 + widthOf(words, type);
    if (x > 0 && x + length > width) [x, y] = [0, y + rowHeight];
    const entry = moved(x, y, shape('path', swatch), line(words, SWATCH_SIZE + 7, 13, type));
    x += length + 18;
    return entry;
  });
  return { shapes, height: y + SWATCH_SIZE };
}

/** Waits for the particles to land, and fails if the figure has. `words` is asked only then. */
export async function sheetOf(figure: Figure, words: () => Words): Promise<Sheet> {
  await Promise.all(figure.panels.map(({ follower }) => follower.finish()));
  const { heading, conditions, caption } = words();
  const shown = figure.panels.filter(({ root }) => !root.closest('[hidden]'));
  const inner = rowWidth(shown.length || 2);
  const body = stack(
    14,
    stack(
      4,
      paragraph(heading, inner, { size: 20, isBold: true }),
      paragraph(conditions.join(' · '), inner, { size: 14 }),
    ),
    figure.draw?.(inner) ?? panelsBlock(shown),
    keyBlock(figure.key.entries, inner),
    paragraph(caption, inner, { size: 12, fill: MUTED }),
  );
  const [width, height] = [inner + 2 * PADDING, Math.ceil(body.height) + 2 * PADDING];
  const root = shape(
    'svg',
    { width, height, viewBox: `0 0 ${width} ${height}`, color: '#1d1f24', 'font-family': FONT },
    shape('title', {}, heading),
    shape('rect', { width, height, fill: '#fff' }),
    moved(PADDING, PADDING, ...body.shapes),
  );
  return { svg: new XMLSerializer().serializeToString(root), width, height };
}

export const toSvg = ({ svg }: Sheet): Blob => new Blob([svg], { type: 'image/svg+xml' });

export async function toPng({ svg, width, height }: Sheet): Promise<Blob> {
  const image = element('img', { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode().catch(() => {
    throw new Error('the page’s Content Security Policy needs `data:` in `img-src` for a PNG; an SVG can be saved');
  });
  const canvas = new OffscreenCanvas(PNG_SCALE * width, PNG_SCALE * height);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
