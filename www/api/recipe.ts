import { anyEngine } from '../engine/engine.ts';
import { toPayload } from '../engine/files.ts';
import type { Recipe } from './types.ts';

/** Reads how a PNG that Conjoin saved was made. */
export async function readRecipe(png: Blob | ArrayBuffer | Uint8Array): Promise<Recipe> {
  const [payload, need] = [toPayload(png, 'RecipeError'), new AbortController()];
  try {
    return await anyEngine(need.signal).call('readRecipe', [payload]);
  } finally {
    need.abort();
  }
}
