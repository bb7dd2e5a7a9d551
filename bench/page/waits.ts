// How long a visitor waits for pictures, through the public API, once the model has loaded.
import type * as Api from '../../www/api/index.ts';

export interface Wait {
  model: string;
  expression: string;
  options?: Api.SampleOptions;
  /** Pictures of consecutive seeds, and how many are asked for at a time. */
  pictures?: [count: number, atOnce: number];
}

const loaded = new Map<string, Promise<Api.Model>>();

/** In milliseconds. */
export async function timeWait({
  model: source,
  expression,
  options,
  pictures: [count, atOnce] = [1, 1],
}: Wait): Promise<number> {
  const { loadModel } = (globalThis as unknown as { Conjoin: typeof Api }).Conjoin;
  const loading = loaded.get(source) ?? loadModel(source, { backend: 'cpu' });
  loaded.set(source, loading);
  const model = await loading;
  let seed = 0;
  const lane = async (): Promise<void> => {
    while (seed < count) (await model.sample(expression, { ...options, seed: seed++ }).finish()).image.close();
  };
  const began = performance.now();
  await Promise.all(Array.from({ length: atOnce }, lane));
  return performance.now() - began;
}
