import { anyEngine } from '../engine/engine.ts';
import { toPayload } from '../engine/files.ts';
import type { Recipe } from './types.ts';

/** Reads how a PNG that Conjoin saved was made. */
export function readRecipe(png: Blob | ArrayBuffer | Uint8Array): Promise<Recipe> {
  return anyEngine().call('readRecipe', [toPayload(png)]);
}
