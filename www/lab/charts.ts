// Bar charts of shares, each with its interval: as a table on the page, and as shapes in a saved figure.
import { element } from '../widget/dom.ts';
import { grid, line, MUTED, paragraph, stack } from './export/layout.ts';
import type { Block } from './figure.ts';
import type { KeyEntry } from './key.ts';
import { shape } from './svg.ts';

const BAR_HEIGHT = 16;
const WHISKER = { stroke: 'currentColor', fill: 'none' };

export interface Bar {
  /** Bars of one group stand together, under one name. */
  group: string;
  name: string;
  colour: string;
  /** From 0 to 1, as is its 95% interval. */
  share: number;
  interval: number[];
}

export interface Chart {
  key: string;
  title: string;
  bars: Bar[];
}

export const INTERVAL_ENTRY: KeyEntry = { words: '95% interval', swatch: { d: 'M1 4v8m0-4h14m0-4v8', ...WHISKER } };

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const startsGroup = (bars: Bar[], index: number): boolean => bars[index]?.group !== bars[index - 1]?.group;

/** It fills the width of the `<svg>` that it is put in. */
function track({ colour, share, interval: [low = 0, high = 1] }: Bar): SVGElement[] {
  const [x1, x2] = [percent(low), percent(high)];
  return [
    shape('rect', { width: '100%', height: BAR_HEIGHT, fill: 'currentColor', opacity: 0.09 }),
    shape('rect', { class: 'bar', width: percent(share), height: BAR_HEIGHT, fill: colour }),
    shape('line', { class: 'interval', x1, x2, y1: 8, y2: 8, ...WHISKER }),
    ...[x1, x2].map((x) => shape('line', { x1: x, x2: x, y1: 4, y2: 12, ...WHISKER })),
  ];
}

export function chartTable({ key, title, bars }: Chart): HTMLElement {
  const rows = bars.map((bar, index) => {
    const words = `95% interval ${bar.interval.map(percent).join(' to ')}`;
    const isFirst = startsGroup(bars, index);
    return element(
      'tr',
      isFirst ? { class: 'first' } : {},
      element('th', { scope: 'row' }, element('span', isFirst ? {} : { class: 'unseen' }, bar.group)),
      element('td', {}, bar.name),
      element(
        'td',
        { title: words },
        shape('svg', { height: BAR_HEIGHT, role: 'img', 'aria-label': words }, ...track(bar)),
      ),
      element('td', {}, percent(bar.share)),
    );
  });
  const caption = element('caption', {}, title);
  return element('table', { 'data-chart': key }, caption, element('tbody', {}, ...rows));
}

export function chartsBlock(charts: Chart[], width: number): Block {
  const [gap, nameLeft, trackLeft, valueWidth] = [32, 84, 150, 54];
  const half = (width - gap) / 2;
  const blocks = charts.map(({ title, bars }, place) => {
    const own = place % 2 === 0 && place === charts.length - 1 ? width : half;
    const rows = bars.map((bar, index) => {
      const top = startsGroup(bars, index) ? 8 : 0;
      const box = {
        x: trackLeft,
        y: top,
        width: own - trackLeft - valueWidth,
        height: BAR_HEIGHT,
        overflow: 'visible',
      };
      const shapes = [
        line(top > 0 ? bar.group : '', 0, top + 13, { size: 13 }),
        line(bar.name, nameLeft, top + 13, { size: 13, fill: MUTED }),
        shape('svg', box, ...track(bar)),
        line(percent(bar.share), own, top + 13, { size: 13, isBold: true }, { 'text-anchor': 'end' }),
      ];
      return { shapes, height: top + BAR_HEIGHT };
    });
    return stack(3, paragraph(title, own, { size: 15, isBold: true }), ...rows);
  });
  return grid(blocks, 2, half + gap, gap);
}
