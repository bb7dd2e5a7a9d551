import type { Handout, WindowPredictions } from './protocol.ts';

/** The buffers of a request's arguments, or of a result, that are too large to copy. Their sender is done with them. */
export function cargoOf(contents: unknown): ArrayBuffer[] {
  if (Array.isArray(contents)) return contents.flatMap(cargoOf);
  const { denoised, state } = Object(contents) as Partial<WindowPredictions & Handout>;
  return [denoised, state].flatMap((values) => values?.buffer ?? []);
}
