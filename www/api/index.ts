export { shippedModels } from '../engine/files.ts';
export { ConjoinError } from './errors.ts';
export { and, at, label, mean, not, or, related, weighted, within } from './expressions.ts';
export { SETTINGS } from './generated.ts';
export { loadMixture, type Mixture } from './mixture.ts';
export { loadModel, type Model } from './model.ts';
export { readRecipe } from './recipe.ts';
export type { PictureSampling, Sampling } from './sampling.ts';
export type * from './types.ts';
