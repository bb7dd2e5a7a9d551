// Engines take turns at the same steps of the same picture, so that a busy moment slows them all alike.
import assert from 'node:assert';
import type { JSHandle, Page } from '@playwright/test';

import type { Backend } from '../www/api/types.ts';
import type { Options } from './options.ts';
import type { ModuleName } from './page/conjoin.ts';
import type { Result } from './page/heat.ts';
import type { Sampler } from './page/sampler.ts';
import type { PeerSetup } from './peer/setups.ts';
import type { Stage } from './stage.ts';
import { IMPORTED, type Subject } from './subjects.ts';

export type Rival = ModuleName | PeerSetup;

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

export function courseFor(stage: Stage, { subject, backend }: Entry, { rounds }: Options): Course {
  return backend === 'webgpu' && stage.adapter?.isSoftware
    ? { stepsPerLap: 1, warmUps: 0, rounds: rounds ?? 3 }
    : { stepsPerLap: subject.name === IMPORTED ? 1 : 10, warmUps: 3, rounds: rounds ?? 12 };
}

function openSampler(page: Page, { card }: Subject, engine: Rival): Promise<JSHandle<Sampler>> {
  return typeof engine === 'string'
    ? page.evaluateHandle((own) => bench.openConjoin(own.engine, own.card), { engine, card })
    : page.evaluateHandle((peer): Sampler => new bench.Peer(peer.engine, peer.card), { engine, card });
}

/** One heat for each number of concepts, of Conjoin against all of the rivals. */
export async function race(stage: Stage, entry: Entry, options: Options): Promise<Heat[]> {
  const { subject, backend, rivals } = entry;
  if (backend === 'webgpu' && stage.adapter === undefined) throw new Error('Chromium found no WebGPU adapter');
  const { warmUps, rounds, stepsPerLap } = courseFor(stage, entry, options);
  return stage.visit('', async (page) => {
    await page.evaluate(() => bench.countDispatches());
    const [samplers, heats] = [[await openSampler(page, subject, backend)], [] as Heat[]];
    for (const rival of rivals) samplers.push(await openSampler(page, subject, rival));
    const reference = 1 + rivals.indexOf('floats');
    for (const concepts of subject.name === IMPORTED ? [0] : options.concepts) {
      for (const rival of rivals) if (typeof rival !== 'string') subject.graph(concepts, rival);
      const run = (laps: number): Promise<Result[]> =>
        page.evaluate((heat) => bench.runHeat(heat), { samplers, reference, concepts, laps, stepsPerLap });
      if (warmUps > 0) await run(warmUps);
      const results = await run(rounds);
      const of = (lane: number): Result => results[lane] ?? assert.fail('every sampler has a result');
      heats.push({ concepts, conjoin: of(0), rivals: new Map(rivals.map((rival, at) => [rival, of(1 + at)])) });
    }
    return heats;
  });
}
