import { element } from '../../widget/dom.ts';
import type { Block } from '../figure.ts';
import { type Attributes, moved, shape } from '../svg.ts';

/** These three have the same widths, so lines break alike wherever the figure is opened. */
export const FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif";
export const MUTED = '#5a5f69';
const LEADING = 1.4;

interface Type {
  size: number;
  isBold?: boolean;
  fill?: string;
}

let ruler: CanvasRenderingContext2D | null | undefined;

export function widthOf(text: string, { size, isBold }: Type): number {
  ruler ??= element('canvas').getContext('2d');
  if (!ruler) throw new Error('the browser gave no canvas to measure text on');
  ruler.font = `${isBold ? 'bold ' : ''}${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

/** One line, whose baseline starts at `x, y`. XML can hold no control character. */
export function line(text: string, x: number, y: number, type: Type, attributes: Attributes = {}): SVGElement {
  const look = {
    'font-size': type.size,
    'font-weight': type.isBold ? 'bold' : 'normal',
    fill: type.fill ?? 'currentColor',
  };
  return shape('text', { x, y, ...look, ...attributes }, text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' '));
}

export function paragraph(text: string, width: number, type: Type): Block {
  const lines: string[] = [];
  for (const word of text.match(/\S{1,40}/gu) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer, type) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  const shapes = lines.map((words, index) => line(words, 0, (LEADING * index + 1) * type.size, type));
  return { shapes, height: LEADING * type.size * lines.length };
}

/** One block under another. An empty one takes no gap. */
export function stack(gap: number, ...blocks: Block[]): Block {
  let top = 0;
  const shapes = blocks
    .filter(({ height }) => height > 0)
    .map((block) => {
      const placed = moved(0, top, ...block.shapes);
      top += block.height + gap;
      return placed;
    });
  return { shapes, height: Math.max(0, top - gap) };
}

/** Blocks side by side, `pitch` apart, with a new row after every `columns`. */
export function grid(blocks: Block[], columns: number, pitch: number, gap: number): Block {
  const rows = Array.from({ length: Math.ceil(blocks.length / columns) }, (_, row) => {
    const cells = blocks.slice(row * columns, (row + 1) * columns);
    const shapes = cells.map((cell, column) => moved(column * pitch, 0, ...cell.shapes));
    return { shapes, height: Math.max(...cells.map(({ height }) => height)) };
  });
  return stack(gap, ...rows);
}
