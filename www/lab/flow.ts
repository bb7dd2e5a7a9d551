import type { Mixture } from '../api/mixture.ts';
import type { Grid, Point } from '../api/types.ts';
import type { Turn } from './follower.ts';
import { type Journey, type Moment, PARTICLES, STEPS, travel } from './journeys.ts';
import { disc, type KeyEntry } from './key.ts';
import { type Component, reachOf, USUAL_REACH, withMixture } from './mixtures.ts';
import { GRID_CELLS, Panel } from './panel.ts';
import { CLUSTER_ENTRY, LOOKS, pairsOf, PARTICLE } from './plot.ts';

/** Measuring sorts every particle eight times, so a moving figure does it only now and then. */
const STEPS_PER_MEASURE = 8;
/** The distance that fills a reading's bar. */
const FAR = 0.8;
const NO_ANSWER = 'No cluster fits this expression, so wherever the particles end, they are wrong.';

/** The distributions that particles might be hoped to reach. */
const TARGETS = { conjunction: 'right answer', product: 'product of experts' };
type TargetName = keyof typeof TARGETS;
/** A map of shares; or, as words, why there is none. */
type Target = Float32Array | string;

export interface Flow extends Journey {
  components: Component[];
  swirl?: number;
  reach?: number;
}

interface FlowOptions {
  title?: string;
  /** Those that are outlined. */
  targets?: TargetName[];
  hasDistances?: boolean;
}

async function targetOf(name: TargetName, mixture: Mixture, flow: Flow, grid: Grid): Promise<Target> {
  if (name === 'conjunction') {
    const shares = await mixture.conjunction(flow.expression, grid);
    return shares.some((share) => share > 0) ? shares : 'there is none';
  }
  return mixture.product(flow.expression, flow.guidance ?? 1, grid).catch((error: unknown) => {
    // OR can be sampled, but is no product.
    if ((error as Error).name !== 'SettingsError') throw error;
    return 'not defined';
  });
}

/** The first noise is far wider than the window, so the view starts zoomed out and closes in as the noise falls. */
function inView({ points, sigma }: Moment, reach: number): Float32Array {
  const zoom = Math.hypot(1, (1.3 * sigma * USUAL_REACH) / reach);
  return points.map((coordinate) => coordinate / zoom);
}

/** Particles on their way, over the distributions that they might be hoped to reach. */
export class FlowPanel extends Panel {
  readonly #targets: TargetName[];
  readonly #distances;
  /** Hears of the particles whenever they are measured. */
  onMeasure?: (moment: Moment) => void;

  constructor(key: string, description: string, options: FlowOptions = {}) {
    const { title, targets = ['conjunction', 'product'], hasDistances = true } = options;
    super(key, description, title);
    this.#targets = targets;
    const measured = hasDistances ? targets : [];
    this.#distances = new Map(
      measured.map((name) => [name, this.addReading(name, `Distance to the ${TARGETS[name]}`)]),
    );
  }

  get key(): KeyEntry[] {
    const outlines = this.#targets.map((name) => ({
      words: `The ${TARGETS[name]}`,
      swatch: { d: disc(name === 'product' ? 5.5 : 7), ...LOOKS[name] },
    }));
    const particles = {
      words: `${PARTICLES.toLocaleString('en')} particles`,
      swatch: { d: disc(3), fill: PARTICLE.fill },
    };
    return [particles, CLUSTER_ENTRY, ...outlines];
  }

  /** Adds a reading of the share of particles that are in a region. */
  addShare(title: string, isIn: (point: Point) => boolean): (moment: Moment) => void {
    const reading = this.addReading('share', title);
    return ({ points }) => {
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

  async #run(mixture: Mixture, flow: Flow, turn: Turn): Promise<void> {
    const { components, reach = reachOf(components) } = flow;
    const grid = { reach, cells: GRID_CELLS };
    const targets = new Map<TargetName, Target>();
    for (const name of this.#targets) targets.set(name, await targetOf(name, mixture, flow, grid));
    const [conjunction, product] = [targets.get('conjunction'), targets.get('product')];
    const sharesOf = (target?: Target) => (typeof target === 'string' ? undefined : target);

    for await (const moment of travel(mixture, flow, turn)) {
      const { step, sigma } = moment;
      const isLast = step === STEPS;
      // Nothing is drawn before there is a frame to show, so a refused edit leaves the last figure whole.
      if (turn.isAnimated ? step === 1 : isLast) {
        this.plot.showComponents(components, reach);
        this.plot.showOutlines(sharesOf(conjunction), sharesOf(product));
        this.remark.textContent = typeof conjunction === 'string' ? NO_ANSWER : '';
      }
      if (turn.isAnimated || isLast) {
        this.plot.showParticles(inView(moment, reach));
        this.plot.showCorner(isLast ? '' : flow.energies ? `step ${step}` : `noise ${sigma.toPrecision(2)}`);
        if (isLast || step % STEPS_PER_MEASURE === 1) await this.#measure(mixture, moment, targets, grid);
      }
      if (!isLast) await turn.whenSeen();
    }
  }

  async #measure(mixture: Mixture, moment: Moment, targets: Map<TargetName, Target>, grid: Grid): Promise<void> {
    for (const [name, reading] of this.#distances) {
      const target = targets.get(name) ?? '';
      if (typeof target === 'string') {
        reading.show(target);
      } else {
        const distance = await mixture.distance(moment.points, target, grid);
        reading.show(distance.toFixed(2), distance / FAR);
      }
    }
    this.onMeasure?.(moment);
  }
}
