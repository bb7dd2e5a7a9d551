// Pictures in a grid, each with a caption, as one figure for a slide.
import { blankCanvas, type Drawable } from './canvas.ts';

export interface Cell {
  /** Drawn at its own size. */
  image: Drawable;
  caption: string;
}

export interface Sheet {
  title: string;
  cells: Cell[];
  columns: number;
  /** The conditions under which it was made. */
  footnote: string;
}

type Pen = OffscreenCanvasRenderingContext2D;

const LEADING = 1.35;
/** Captions need this much room, however small the pictures. */
const NARROWEST_CELL = 128;
const NARROWEST_SHEET = 360;

/** Breaks at `\n`, between words, and inside a word that is longer than a line. */
function linesOf(pen: Pen, text: string, width: number): string[] {
  const fits = (line: string): boolean => pen.measureText(line.trimEnd()).width <= width;
  return text.split('\n').flatMap((paragraph) => {
    const pieces = paragraph.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : Array.from(word)));
    const lines: string[] = [];
    let line = '';
    for (const piece of pieces) {
      if (line && !fits(line + piece)) {
        lines.push(line);
        line = '';
      }
      line += piece;
    }
    return line ? [...lines, line] : lines;
  });
}

export function drawSheet({ title, cells, columns, footnote }: Sheet): OffscreenCanvas {
  const cellWidth = Math.max(NARROWEST_CELL, ...cells.map(({ image }) => image.width));
  const across = Math.min(columns, cells.length);
  const em = Math.max(12, Math.round(Math.min(cellWidth / 14, (across * cellWidth) / 50)));
  const width = Math.max(NARROWEST_SHEET, across * (cellWidth + em) - em);

  // The height is known only when the text is laid out, so drawing waits.
  const ruler = blankCanvas(1, 1);
  const strokes: ((pen: Pen) => void)[] = [];
  const write = (text: string, [x, y, room]: [number, number, number], size: number, colour: string): number => {
    const font = (ruler.font = `${size}px system-ui, sans-serif`);
    const lines = linesOf(ruler, text, room);
    strokes.push((pen) => {
      Object.assign(pen, { font, fillStyle: colour, textBaseline: 'top' });
      lines.forEach((line, index) => pen.fillText(line, x, y + index * LEADING * size));
    });
    return Math.round(y + lines.length * LEADING * size);
  };

  let bottom = write(title, [em, em, width], Math.round(1.3 * em), '#1d1f24');
  for (let first = 0; first < cells.length; first += across) {
    const top = bottom + Math.round(em / 2);
    const bottoms = cells.slice(first, first + across).map(({ image, caption }, column) => {
      const left = em + column * (cellWidth + em);
      strokes.push((pen) => pen.drawImage(image, left, top));
      return write(caption, [left, top + image.height + em / 3, cellWidth], em, '#1d1f24');
    });
    bottom = Math.max(...bottoms);
  }
  bottom = write(footnote, [em, bottom + em / 2, width], em, '#5a5f69');

  const pen = blankCanvas(width + 2 * em, bottom + em);
  pen.fillStyle = '#fff';
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  for (const stroke of strokes) stroke(pen);
  return pen.canvas;
}
