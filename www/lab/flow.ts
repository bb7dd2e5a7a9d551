import type { Mixture } from '../api/mixture.ts';
import type { Grid, Point, PointsFrame, Settings } from '../api/types.ts';
import { element } from '../widget/dom.ts';
import { keyEntry } from './controls.ts';
import type { Turn } from './follower.ts';
import { type Component, reachOf, USUAL_REACH } from './mixtures.ts';
import { GRID_CELLS, Panel, withMixture } from './panel.ts';

const PARTICLES = 3000;
const STEPS = 300;
/** Measuring sorts every particle eight times, so a moving figure does it only now and then. */
const STEPS_PER_MEASURE = 8;
/** The distance that fills a reading's bar. */
const FAR = 0.8;

export interface Flow extends Partial<Pick<Settings, 'guidance' | 'solver' | 'corrector'>> {
  components: Component[];
  expression: string;
  seed: number;
  swirl?: number;
  reach?: number;
}

/** A map of shares; or, as words, why there is none. */
type Target = Float32Array | string;

async function targetsOf(mixture: Mixture, { expression, guidance = 1 }: Flow, grid: Grid): Promise<[Target, Target]> {
  try {
    const maps = [mixture.conjunction(expression, grid), mixture.product(expression, guidance, grid)] as const;
    const [conjunction, product] = await Promise.all(maps);
    return [conjunction.some((share) => share > 0) ? conjunction : 'no such cluster', product];
  } catch (error) {
    // OR can be sampled, but is no product.
    if ((error as Error).name !== 'SettingsError') throw error;
    return ['not defined', 'not defined'];
  }
}

/** The first noise is far wider than the window, so the view starts zoomed out and closes in as the noise falls. */
function inView({ points, sigma }: PointsFrame, reach: number): Float32Array {
  const zoom = Math.hypot(1, (1.3 * sigma * USUAL_REACH) / reach);
  return points.map((coordinate) => coordinate / zoom);
}

export function pairsOf(points: Float32Array): Point[] {
  return Array.from({ length: points.length / 2 }, (_, index) => [points[2 * index] ?? 0, points[2 * index + 1] ?? 0]);
}

/** Particles on their way from noise, over the two distributions that they might be hoped to reach. */
export class FlowPanel extends Panel {
  readonly #distances = [
    this.addReading('conjunction', 'Distance to the true conjunction'),
    this.addReading('product', 'Distance to the product of experts'),
  ];
  readonly #noise = element('span', { class: 'noise', 'aria-hidden': 'true' });
  /** Hears of the particles whenever they are measured. */
  onMeasure?: (points: Float32Array, frame: PointsFrame) => void;

  constructor(key: string, description: string, title?: string) {
    super(key, description, title);
    this.plot.root.append(this.#noise);
  }

  /** Adds a reading of the share of particles that are in a region. */
  addShare(title: string, isIn: (point: Point) => boolean): (points: Float32Array) => void {
    const reading = this.addReading('share', title);
    return (points) => {
      const share = pairsOf(points).filter(isIn).length / PARTICLES;
      reading.show(`${Math.round(100 * share)}%`, share);
    };
  }

  /** Without `isAnimated`, the particles jump to where they end, which is what a slider wants. */
  show(flow: Flow, isAnimated: boolean): void {
    const work = (turn: Turn): Promise<void> =>
      withMixture(flow.components, { signal: turn.signal, swirl: flow.swirl }, (it) => this.#run(it, flow, turn));
    this.follower.follow(work, isAnimated);
  }

  async #run(mixture: Mixture, flow: Flow, { signal, isAnimated, whenSeen }: Turn): Promise<void> {
    const { components, expression, seed, guidance, solver, corrector, reach = reachOf(components) } = flow;
    const grid = { reach, cells: GRID_CELLS };
    const targets = await targetsOf(mixture, flow, grid);
    const [conjunction, product] = targets.map((target) => (typeof target === 'string' ? undefined : target));
    const options = { count: PARTICLES, steps: STEPS, seed, guidance, solver, corrector, signal };

    for await (const frame of mixture.sample(expression, { ...options, stepsPerFrame: isAnimated ? 1 : undefined })) {
      const isLast = frame.step === frame.steps;
      // Nothing is drawn before there is a frame to show, so a refused edit leaves the last figure whole.
      if (isAnimated ? frame.step === 1 : isLast) {
        this.plot.showComponents(components, reach);
        this.plot.showOutlines(conjunction, product);
      }
      if (isAnimated || isLast) {
        const points = inView(frame, reach);
        this.plot.showParticles(points);
        this.#noise.textContent = isLast ? '' : `noise ${frame.sigma.toPrecision(2)}`;
        if (isLast || frame.step % STEPS_PER_MEASURE === 1) {
          await this.#measure(mixture, points, targets, grid);
          this.onMeasure?.(points, frame);
        }
      }
      if (!isLast) await whenSeen();
    }
  }

  async #measure(mixture: Mixture, points: Float32Array, targets: Target[], grid: Grid): Promise<void> {
    for (const [index, target] of targets.entries()) {
      const reading = this.#distances[index];
      if (typeof target === 'string') {
        reading?.show(target);
      } else {
        const distance = await mixture.distance(points, target, grid);
        reading?.show(distance.toFixed(2), distance / FAR);
      }
    }
  }
}

export function flowKey(): HTMLElement {
  return element(
    'ul',
    { class: 'key' },
    keyEntry('particle', `${PARTICLES.toLocaleString('en')} particles`),
    keyEntry('conjunction', 'True conjunction'),
    keyEntry('product', 'Product of experts'),
  );
}
