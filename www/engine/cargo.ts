import type { WindowPredictions } from './protocol.ts';

/** The buffers of a request's arguments, or of a result, that are too large to copy. Their sender is done with them. */
export function cargoOf(contents: unknown): ArrayBuffer[] {
  if (Array.isArray(contents)) return contents.flatMap(cargoOf);
  const { denoised } = Object(contents) as Partial<WindowPredictions>;
  return denoised ? [denoised.buffer] : [];
}
