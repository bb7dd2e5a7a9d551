// How long a visitor waits for pictures, through the public API, once the model has loaded.
import type * as Api from '../../www/api/index.ts';

export interface Wait {
  model: string;
  with?: Record<string, string>;
  /** As the page is told, if not the machine's own number. */
  cores?: number;
  expression: string;
  options?: Api.SampleOptions;
  /** Pictures of consecutive seeds, and how many are asked for at a time. */
  pictures?: [count: number, atOnce: number];
}

const CORES = navigator.hardwareConcurrency;
const loaded = new Map<string, Promise<Api.Model>>();

/** In milliseconds. */
export async function timeWait({
  model: source,
  with: others,
  cores = CORES,
  expression,
  options,
  pictures: [count, atOnce] = [1, 1],
}: Wait): Promise<number> {
  const { loadModel } = (globalThis as unknown as { Conjoin: typeof Api }).Conjoin;
  Object.defineProperty(navigator, 'hardwareConcurrency', { value: cores, configurable: true });
  const key = JSON.stringify([source, others, cores]);
  const loading = loaded.get(key) ?? loadModel(source, { backend: 'cpu', with: others });
  loaded.set(key, loading);
  const model = await loading;
  const first = options?.seed ?? 0;
  let drawn = 0;
  const lane = async (): Promise<void> => {
    while (drawn < count)
      (await model.sample(expression, { ...options, seed: first + drawn++ }).finish()).image.close();
  };
  const began = performance.now();
  await Promise.all(Array.from({ length: atOnce }, lane));
  return performance.now() - began;
}
