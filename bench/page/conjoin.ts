import type * as Bindings from '../../pkg/cpu/conjoin.js';
import type { Card } from '../peer/card.ts';
import { requestOf } from '../peer/workload.ts';
import type { Sampler } from './sampler.ts';

/** `checks` stands for burn's stock operations, which only that module has, and `floats` for `cpu` without rounding. */
export type ModuleName = 'cpu' | 'floats' | 'webgpu' | 'checks';

type ChecksEngine = Bindings.Engine & { loadStockModel(bytes: Uint8Array): Bindings.Model };

/** A module of pkg/, driven as the engine's worker drives it. */
export async function openConjoin(module: ModuleName, card: Card): Promise<Sampler> {
  const folder = module === 'floats' ? 'cpu' : module;
  // The query gives each its own instance.
  const wasm = (await import(/* @vite-ignore */ `/pkg/${folder}/conjoin.js?${module}`)) as typeof Bindings;
  await wasm.default();
  if (module === 'floats') wasm.setRounding(false);
  const engine = await wasm.Engine.create(new OffscreenCanvas(1, 1));
  const bytes = new Uint8Array(await (await fetch(card.url)).arrayBuffer());
  const model = module === 'checks' ? (engine as ChecksEngine).loadStockModel(bytes) : engine.loadModel(bytes, [], []);
  let job = model.start('', {}, 0, 1);
  return {
    start(concepts, steps) {
      job.free();
      job = model.start(...requestOf(card, concepts, steps), 0, 1);
    },
    async advance(steps) {
      for (let step = 0; step < steps; step++) await job.step();
      await engine.settle();
    },
    samples: () => job.samples(),
  };
}
