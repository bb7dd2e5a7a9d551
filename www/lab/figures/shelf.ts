// A mixture whose points are scenes: x is where a red object stands on a shelf, and y is where a blue one does.
import { and, label } from '../../api/expressions.ts';
import type { Point } from '../../api/types.ts';
import { element } from '../../widget/dom.ts';
import { Choice, controlRow, runAgain, slider } from '../controls.ts';
import { dependenceKey, DependencePanel } from '../dependence.ts';
import { flowKey, FlowPanel, pairsOf } from '../flow.ts';
import { type Component, USUAL_REACH } from '../mixtures.ts';
import { type Figure, type Panel, panelRow } from '../panel.ts';
import { placeAt } from '../plot.ts';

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

function drawScene([red, blue]: Point): HTMLElement {
  const things = Object.entries({ green: GREEN, red, blue }).map(([colour, position]) => {
    const thing = element('i', { class: colour });
    thing.style.left = `${Math.min(92, Math.max(8, 50 + 23 * position))}%`;
    return thing;
  });
  return element('span', { class: isRight([red, blue]) ? 'scene' : 'scene wrong' }, ...things);
}

function addAxes({ plot, root }: Panel): void {
  const mark = (text: string, at: Point, kind = 'tick'): HTMLElement => {
    const made = element('span', { class: kind, 'aria-hidden': 'true' }, text);
    placeAt(made, at, USUAL_REACH);
    return made;
  };
  root.classList.add('shelf');
  plot.root.append(
    ...PLACES.flatMap((at, index) => [mark(`${index + 1}`, [at, -2.05]), mark(`${index + 1}`, [-2.05, at])]),
    mark('red’s place', [0, -2.3]),
    mark('blue’s place', [-2.3, 0], 'tick upright'),
  );
}

/** One way to describe the scene: its particles, and its map. */
function description(key: string, concepts: Concept[]) {
  const title = concepts.map((concept) => `\`${concept}\``).join(' AND ');
  const flow = new FlowPanel(key, `Particles that follow the sum of two ${key}`, title);
  const map = new DependencePanel(`${key}-map`, `A map of the ratio for two ${key}`, title);
  const showShare = flow.addShare('The right scene', isRight);
  const scenes = element('div', { class: 'scenes', role: 'img', 'aria-label': 'The first particles, as shelves' });
  flow.root.append(scenes);
  flow.onMeasure = (points) => {
    showShare(points);
    const first = pairsOf(points.subarray(0, 2 * SCENES_SHOWN));
    scenes.replaceChildren(...first.map(drawScene));
  };
  for (const panel of [flow, map]) addAxes(panel);
  const expression = and(...concepts.map(label));
  map.show(SHELF, expression, MAP_SIGMA);
  return { flow, map, expression };
}

export function shelf(): Figure {
  const both = [
    description('positions', ['red at 1', 'blue at 2']),
    description('relations', ['red left of blue', 'blue left of green']),
  ];
  const [flows, maps] = [both.map(({ flow }) => flow), both.map(({ map }) => map)];
  const weight = slider('Weight', { min: 1, max: 4, step: 0.25, start: 1 }, () => show(false));
  const seed = runAgain(() => show(true));
  const samples = element('div', {}, panelRow(...flows), flowKey());
  const ratio = element('div', {}, panelRow(...maps), dependenceKey());
  const view = new Choice('Show', { samples: 'Samples', ratio: `Ratio at noise ${MAP_SIGMA}` }, showView);

  function showView(): void {
    ratio.hidden = view.value !== 'ratio';
    samples.hidden = weight.root.hidden = seed.root.hidden = !ratio.hidden;
  }

  function show(isAnimated: boolean): void {
    for (const { flow, expression } of both) {
      flow.show({ components: SHELF, expression, guidance: weight.value, seed: seed.value }, isAnimated);
    }
  }

  showView();
  show(true);
  return { panels: [...flows, ...maps], content: [controlRow(view, weight, seed), samples, ratio] };
}
