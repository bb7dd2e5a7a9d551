// The concepts that are sampled: as Conjoin reads them, and as a network is told them, described a second time.
import { and } from '../../www/api/expressions.ts';
import type { Point, SampleOptions } from '../../www/api/types.ts';
import { expressionOf, OBJECTS, type PlacedObject, SETTINGS } from '../../www/bench/workload.ts';
import type { Card, OwnCard } from './card.ts';

/** A sparse vector, as indices and values. */
export type Features = [index: number, value: number][];

export interface Condition {
  summary: Features;
  tokens: Features[];
  spot?: Point;
}

const PHRASES = ['red car', 'dog', 'blue bird', 'cat', 'green bus', 'horse', 'desert', 'night'];

/** Each description has a place for every colour, "any colour", every shape and "any shape". */
function placed({ colour, shape, centre }: PlacedObject, colours: string[], shapes: string[]): Condition {
  const [length, firstTwin] = [colours.length + shapes.length + 2, 29];
  const description = (start: number): Features => [
    [start + colours.indexOf(colour), 1],
    [start + colours.length + 1 + shapes.indexOf(shape), 1],
  ];
  const waves = centre
    .map((along) => 3 * along - 1.5)
    .flatMap((at) => [at, ...[1.5, 3].flatMap((rate) => [Math.sin(rate * at), Math.cos(rate * at)])]);
  const point: Features = [1, ...waves.map((wave) => 0.7 * wave)].map((value, index) => [length + index, value]);
  return { summary: description(length), tokens: [[...description(0), ...point, [firstTwin, 1]]], spot: centre };
}

/** A token has its position, and then a block for its word and for each one before. It holds for up to four words. */
function phrase(text: string, known: string[]): Condition {
  const [windowFeatures, words] = [8, text.split(' ').map((word) => known.indexOf(word))];
  if (words.includes(-1)) throw new Error(`the model does not know every word of "${text}"`);
  const token = (_: number, before: number): Features => {
    const angle = (before * Math.PI) / 6;
    const place = [before / 8, (words.length - 1 - before) / 8, Math.cos(angle), Math.sin(angle)];
    const seen = words.slice(0, before + 1).toReversed();
    const spelt: Features = seen.map((word, block) => [place.length + block * (known.length + 1) + word, 1]);
    return [...place.entries(), ...spelt];
  };
  return { summary: words.map((word) => [windowFeatures + word, 1]), tokens: words.map(token) };
}

/** No concept, and then each of the first so many. */
export function conditionsOf({ vocabulary }: OwnCard, concepts: number): Condition[] {
  const conditions =
    vocabulary.kind === 'scenes'
      ? OBJECTS.map((object) => placed(object, vocabulary.colours, vocabulary.shapes))
      : PHRASES.map((text) => phrase(text, vocabulary.words));
  return [{ summary: [], tokens: [] }, ...conditions.slice(0, concepts)];
}

export function dense(features: Features, length: number): number[] {
  const values = Array<number>(4 * Math.ceil(length / 4)).fill(0);
  for (const [index, value] of features) values[index] = (values[index] ?? NaN) + value;
  return values;
}

/** What makes Conjoin take the peer's steps. */
export function requestOf(card: Card, concepts: number, steps: number): [expression: string, options: SampleOptions] {
  const options = { ...SETTINGS, steps, guidance: card.sampling.guidance, firstSigma: card.sampling.sigmas[0] };
  if ('unet' in card) return ['', options];
  return [card.vocabulary.kind === 'scenes' ? expressionOf(concepts) : and(...PHRASES.slice(0, concepts)), options];
}
