// Panels as they are saved: of one size whatever the screen, and all in vectors but for a heat map.
import type { Block } from '../figure.ts';
import type { Mark } from '../names.ts';
import type { Panel } from '../panel.ts';
import { pairsOf, PARTICLE, type Plot, PLOT_SIZE } from '../plot.ts';
import { copiesOf, shape } from '../svg.ts';
import { grid, line, MUTED, paragraph, stack } from './layout.ts';

const GAP = 24;
const WORDS = { size: 14 };
const THUMBNAILS = { columns: 4, gap: 6, height: 30 };
const SQUARE = { width: PLOT_SIZE, height: PLOT_SIZE };

/** Where a mark's baseline is from its point, and which part of it is there. */
const ANCHORS: Record<Mark['side'], [right: number, down: number, anchor: string]> = {
  above: [0, -5, 'middle'],
  below: [0, 14, 'middle'],
  left: [-3, 4, 'end'],
  right: [3, 4, 'start'],
  on: [0, 4, 'middle'],
  upright: [0, 4, 'middle'],
};

function plotBlock(plot: Plot): Block {
  const marks = plot.marks.map(({ text, at, side }) => {
    const [[x, y], [right, down, anchor]] = [plot.locate(at), ANCHORS[side]];
    const transform = `translate(${x} ${y}) rotate(${side === 'upright' ? -90 : 0})`;
    return line(text, right, down, { size: 13 }, { 'text-anchor': anchor, transform });
  });
  const { r, ...look } = PARTICLE;
  const particles = pairsOf(plot.points).map((point) => {
    const [x, y] = plot.locate(point);
    return shape('circle', { cx: x.toFixed(1), cy: y.toFixed(1), r });
  });
  const layers = [
    shape('rect', { ...SQUARE, rx: 8, fill: '#f5f5f4' }),
    ...(plot.heat ? [shape('image', { ...SQUARE, href: plot.heat.toDataURL() })] : []),
    ...copiesOf(plot.lines),
    shape('g', { class: 'particles', ...look }, ...particles),
    ...marks,
  ];
  // An inner <svg> clips what leaves it.
  return { shapes: [shape('svg', SQUARE, ...layers)], height: PLOT_SIZE };
}

function panelBlock({ title = '', plot, readings, remark, thumbnails }: Panel): Block {
  const rows = readings.map(({ title, text }) => ({
    shapes: [
      line(title, 0, 14, { ...WORDS, fill: MUTED }),
      line(text, PLOT_SIZE, 14, { ...WORDS, isBold: true }, { 'text-anchor': 'end' }),
    ],
    height: 16,
  }));
  const { columns, gap, height } = THUMBNAILS;
  const pitch = (PLOT_SIZE + gap) / columns;
  const small = [...thumbnails.children].map((svg) => ({
    shapes: [
      shape('svg', { viewBox: svg.getAttribute('viewBox') ?? '', width: pitch - gap, height }, ...copiesOf(svg)),
    ],
    height,
  }));
  return stack(
    8,
    paragraph(title.replaceAll('`', ''), PLOT_SIZE, { size: 15, isBold: true }),
    plotBlock(plot),
    ...rows,
    paragraph(remark.textContent, PLOT_SIZE, WORDS),
    grid(small, columns, pitch, gap),
  );
}

/** The width of so many plots in a row. */
export const rowWidth = (plots: number): number => plots * (PLOT_SIZE + GAP) - GAP;

export const panelsBlock = (panels: Panel[]): Block =>
  grid(panels.map(panelBlock), panels.length, PLOT_SIZE + GAP, GAP);
