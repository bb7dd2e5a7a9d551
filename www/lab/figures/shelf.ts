// A mixture whose points are scenes: x is where a red object stands on a shelf, and y is where a blue one does.
import { and, label } from '../../api/expressions.ts';
import type { Point } from '../../api/types.ts';
import { controlRow, type Controls } from '../controls.ts';
import { DependencePanel, RATIO_KEY } from '../dependence.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { Key } from '../key.ts';
import type { Component } from '../mixtures.ts';
import type { Mark } from '../names.ts';
import { panelRow } from '../panel.ts';
import { pairsOf } from '../plot.ts';
import { COLOURS, shape } from '../svg.ts';

/** Places 1 to 4, a unit apart. */
const PLACES = [-1.5, -0.5, 0.5, 1.5];
const GREEN = 0;
const SCENES_SHOWN = 12;
const MAP_SIGMA = 0.6;

const placeOf = (position: number): number => Math.min(4, Math.max(1, Math.floor(position) + 3));

const CONCEPTS = {
  'red at 1': ([red]) => placeOf(red) === 1,
  'blue at 2': ([, blue]) => placeOf(blue) === 2,
  'red left of blue': ([red, blue]) => placeOf(red) < placeOf(blue),
  'blue left of green': ([, blue]) => blue < GREEN,
} satisfies Record<string, (scene: Point) => boolean>;
type Concept = keyof typeof CONCEPTS;

const SHELF: Component[] = PLACES.flatMap((red) =>
  PLACES.map((blue) => ({
    mean: [red, blue],
    std: 0.13,
    weight: 1,
    labels: (Object.keys(CONCEPTS) as Concept[]).filter((concept) => CONCEPTS[concept]([red, blue])),
  })),
);

/** The only cluster that has both positions is also the only one that has both relations. */
const isRight = (scene: Point): boolean => CONCEPTS['red at 1'](scene) && CONCEPTS['blue at 2'](scene);

function drawScene([red, blue]: Point): SVGElement {
  const across = (position: number): number => Math.min(88, Math.max(8, 48 + 22 * position));
  const isWrong = !isRight([red, blue]);
  return shape(
    'svg',
    { class: isWrong ? 'scene wrong' : 'scene', viewBox: '0 0 96 30' },
    shape('rect', {
      width: 96,
      height: 28,
      fill: isWrong ? COLOURS.wrong : 'currentColor',
      opacity: isWrong ? 0.15 : 0.04,
    }),
    shape('rect', { y: 28, width: 96, height: 2, fill: 'currentColor', opacity: 0.35 }),
    shape('rect', { x: across(GREEN) - 1.5, y: 10, width: 3, height: 18, fill: COLOURS.green }),
    shape('rect', { x: across(red) - 6, y: 16, width: 12, height: 12, fill: COLOURS.wrong }),
    shape('circle', { cx: across(blue), cy: 22, r: 6, fill: COLOURS.particle }),
    ...(isWrong ? [shape('path', { d: 'M85 4l7 7m0-7l-7 7', stroke: 'currentColor' })] : []),
  );
}

/** The clusters have too many labels to print. */
const AXES: Mark[] = [
  ...PLACES.flatMap((at, index): Mark[] => [
    { text: `${index + 1}`, at: [at, -2.03], side: 'on' },
    { text: `${index + 1}`, at: [-2.03, at], side: 'on' },
  ]),
  { text: 'red’s place', at: [0, -2.32], side: 'on' },
  { text: 'blue’s place', at: [-2.32, 0], side: 'upright' },
];

/** One way to describe the scene: its particles, and its map. */
function description(key: string, concepts: Concept[]) {
  const title = concepts.map((concept) => `\`${concept}\``).join(' AND ');
  // The share of right scenes says more than a distance.
  const flow = new FlowPanel(key, `Particles that follow the sum of two ${key}`, { title, hasDistances: false });
  const map = new DependencePanel(`${key}-map`, `A map of the ratio for two ${key}`, title);
  flow.plot.axes = map.plot.axes = AXES;
  const showShare = flow.addShare('The right scene', isRight);
  flow.thumbnails.hidden = false;
  flow.thumbnails.ariaLabel = 'The first particles, as shelves';
  flow.onMeasure = (moment) => {
    showShare(moment);
    flow.thumbnails.replaceChildren(...pairsOf(moment.points.subarray(0, 2 * SCENES_SHOWN)).map(drawScene));
  };
  const expression = and(...concepts.map(label));
  map.show(SHELF, expression, MAP_SIGMA);
  return { flow, map, expression };
}

export function shelf(controls: Controls): Figure {
  const both = [
    description('positions', ['red at 1', 'blue at 2']),
    description('relations', ['red left of blue', 'blue left of green']),
  ] as const;
  const [flows, maps] = [both.map(({ flow }) => flow), both.map(({ map }) => map)];
  const view = controls.choice('Show', { particles: 'Particles', ratio: `Ratio at noise ${MAP_SIGMA}` }, showView);
  const guidance = controls.slider('Guidance', { min: 1, max: 4, step: 0.25, start: 1 }, () => show(false));
  const seed = controls.runAgain(() => show(true));
  const [particles, ratio, key] = [panelRow(...flows), panelRow(...maps), new Key()];

  function showView(): void {
    ratio.hidden = view.value !== 'ratio';
    particles.hidden = guidance.root.hidden = seed.root.hidden = !ratio.hidden;
    key.show(ratio.hidden ? both[0].flow.key : RATIO_KEY);
  }

  function show(isAnimated: boolean): void {
    for (const { flow, expression } of both) {
      flow.show({ components: SHELF, expression, guidance: guidance.value, seed: seed.value }, isAnimated);
    }
  }

  showView();
  show(true);
  return { panels: [...flows, ...maps], key, content: [controlRow(view, guidance, seed), particles, ratio, key.root] };
}
