// Engines take turns at the same steps of the same picture, so that a busy moment slows them all alike.
import type { JSHandle, Page } from '@playwright/test';

import type { Backend } from '../www/api/types.ts';
import type { Options } from './options.ts';
import type { ModuleName } from './page/conjoin.ts';
import type { Lap, Sampler } from './page/sampler.ts';
import type { PeerSetup } from './peer/setups.ts';
import type { Stage } from './stage.ts';
import { IMPORTED, type Subject } from './subjects.ts';

export type Rival = ModuleName | PeerSetup;

export interface Result {
  /** Of a step, on average along the whole path: a network may take its late steps faster. */
  milliseconds: number;
  dispatches: number;
  /** The largest from Conjoin's samples in floats, after any lap. */
  difference: number;
}

export interface Heat {
  concepts: number;
  conjoin: Result;
  rivals: Map<Rival, Result>;
}

export interface Entry {
  subject: Subject;
  backend: Backend;
  rivals: Rival[];
}

export interface Course {
  stepsPerLap: number;
  /** Laps of a path that is not timed, while wasm is optimised. */
  warmUps: number;
  rounds: number;
}

interface Lane {
  page: Page;
  sampler: JSHandle<Sampler>;
  laps: Lap[];
}

export function courseFor(stage: Stage, { subject, backend }: Entry, { rounds }: Options): Course {
  return backend === 'webgpu' && stage.adapter?.isSoftware
    ? { stepsPerLap: 1, warmUps: 0, rounds: rounds ?? 3 }
    : { stepsPerLap: subject.name === IMPORTED ? 1 : 10, warmUps: 3, rounds: rounds ?? 12 };
}

async function openLane(stage: Stage, { card }: Subject, engine: Rival): Promise<Lane> {
  const page = await stage.open();
  await page.evaluate(() => bench.countDispatches());
  const sampler =
    typeof engine === 'string'
      ? await page.evaluateHandle((own) => bench.openConjoin(own.engine, own.card), { engine, card })
      : await page.evaluateHandle((peer): Sampler => new bench.Peer(peer.engine, peer.card), { engine, card });
  return { page, sampler, laps: [] };
}

function summarise({ laps }: Lane, reference: Lane): Result {
  const gaps = laps.map(({ samples }, lap) => {
    const expected = reference.laps[lap]?.samples;
    return samples.reduce((largest, value, at) => Math.max(largest, Math.abs(value - (expected?.[at] ?? NaN))), 0);
  });
  return {
    milliseconds: laps.reduce((sum, lap) => sum + lap.milliseconds, 0) / laps.length,
    dispatches: Math.max(...laps.map((lap) => lap.dispatches)),
    difference: Math.max(...gaps),
  };
}

async function runHeat(own: Lane, others: Lane[], concepts: number, laps: number, stepsPerLap: number): Promise<void> {
  const start = ({ sampler }: Lane, samples?: Float32Array): Promise<void> =>
    sampler.evaluate((engine, job) => engine.start(job.concepts, job.steps, job.samples), {
      concepts,
      steps: 1 + laps * stepsPerLap,
      samples,
    });
  await start(own);
  const noise = await own.sampler.evaluate((engine) => engine.samples());
  for (const lane of others) await start(lane, noise);
  const lanes = [own, ...others];
  for (const lane of lanes) {
    // A picture's first step makes its buffers and sessions.
    await lane.sampler.evaluate((engine) => engine.advance(1));
    lane.laps = [];
  }
  for (let lap = 0; lap < laps; lap++) {
    for (const lane of lap % 2 === 0 ? lanes : lanes.toReversed()) {
      lane.laps.push(await lane.sampler.evaluate((engine, steps) => bench.lap(engine, steps), stepsPerLap));
    }
  }
}

/** One heat for each number of concepts, of Conjoin against all of the rivals. */
export async function race(stage: Stage, entry: Entry, options: Options): Promise<Heat[]> {
  const { subject, backend, rivals } = entry;
  if (backend === 'webgpu' && stage.adapter === undefined) throw new Error('Chromium found no WebGPU adapter');
  const { warmUps, rounds, stepsPerLap } = courseFor(stage, entry, options);
  const own = await openLane(stage, subject, backend);
  const others = new Map<Rival, Lane>();
  for (const rival of rivals) others.set(rival, await openLane(stage, subject, rival));
  const heats = [];
  for (const concepts of subject.name === IMPORTED ? [0] : options.concepts) {
    for (const rival of rivals) if (typeof rival !== 'string') subject.graph(concepts, rival);
    for (const laps of warmUps > 0 ? [warmUps, rounds] : [rounds])
      await runHeat(own, [...others.values()], concepts, laps, stepsPerLap);
    const reference = others.get('floats') ?? own;
    const results = [...others].map(([rival, lane]) => [rival, summarise(lane, reference)] as const);
    heats.push({ concepts, conjoin: summarise(own, reference), rivals: new Map(results) });
  }
  for (const { page } of [own, ...others.values()]) await page.close();
  return heats;
}
