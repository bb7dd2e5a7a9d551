// Written from the Rust by `npm run types`. Do not edit it.

/** Each option of a sampling: what kind of value it takes, or the texts that it may be. */
export const SETTINGS = {
  bestOf: "whole",
  corrector: ["none","langevin","feynman-kac"],
  firstSigma: "number",
  guidance: "number",
  height: "whole",
  method: ["sum","logic","grounded","joint"],
  particles: "whole",
  solver: ["ancestral","ddim","dpmpp-2m"],
  steps: "whole",
  width: "whole",
} as const;

export type Corrector = "none" | "langevin" | "feynman-kac" | "attend-and-excite";

/**
 * What a model asks for when the user does not choose.
 */
export type Defaults = { steps: number, guidance: number, method: Method, 
/**
 * The first noise level and the last; those between are evenly spaced in `ln σ`.
 */
sigmas: [number, number], 
/**
 * The noise levels at which a finished sample is asked whether its concepts hold.
 */
lift_sigmas: Array<number>, };

/**
 * A node of an expression.
 */
export type ExpressionNode = { 
/**
 * Its canonical form.
 */
text: string, 
/**
 * Whether the NOTs and weights above it, and its own, push the picture away from what it holds.
 */
repelled: boolean, } & ({ "type": "concept" } & Parts | { "type": "and", terms: Array<ExpressionNode>, } | { "type": "or", terms: Array<ExpressionNode>, } | { "type": "mean", terms: Array<ExpressionNode>, } | { "type": "not", term: ExpressionNode, } | { "type": "weight", term: ExpressionNode, weight: number, } | { "type": "box", term: ExpressionNode, from: [number, number], to: [number, number], });

/**
 * `cells × cells` points over `[−reach, reach]²`, row by row from the top left.
 */
export type Grid = { reach: number, cells: number, };

/**
 * Plain labels, each true or false of the whole picture. A concept's meaning is the `usize` index of its label.
 * With none, the model is unconditional.
 */
export type Labels = { labels: Array<string>, };

/**
 * `scripts/storybook/lexicon.py` writes it.
 */
export type Lexicon = { things: Array<string>, colours: Array<string>, places: Array<string>, times: Array<string>, };

export type Member = { text: string, subject?: ObjectDescription, point?: [number, number], relation?: Relation, object?: ObjectDescription, 
/**
 * The concepts inside a `JOINT` or an `ONLY`.
 */
members?: Array<Member>, };

export type Method = "sum" | "logic" | "grounded" | "joint";

export type MixtureInfo = { vocabulary: Vocabulary, defaults: Defaults, 
/**
 * Those that it can sample by.
 */
methods: Array<Method>, 
/**
 * The SHA-256 of the model file.
 */
hash: string, 
/**
 * The names that `@` can take, and the SHA-256 of each one's file.
 */
with: { [key in string]: string }, };

export type ModelInfo = { 
/**
 * Of its pictures, in pixels, unless a sampling asks for another size.
 */
width: number, height: number, 
/**
 * The longer of the two.
 */
size: number, 
/**
 * Whether its verdicts have probabilities.
 */
hasProbabilities: boolean, vocabulary: Vocabulary, defaults: Defaults, 
/**
 * Those that it can sample by.
 */
methods: Array<Method>, 
/**
 * The SHA-256 of the model file.
 */
hash: string, 
/**
 * The names that `@` can take, and the SHA-256 of each one's file.
 */
with: { [key in string]: string }, };

/**
 * A part that is absent accepts any.
 */
export type ObjectDescription = { text: string, colour?: string, shape?: string, };

/**
 * The user's choices; what is absent comes from the model.
 */
export type Options = { 
/**
 * Denoising steps [default: the model's]
 */
steps?: number, 
/**
 * Multiplies every guidance term [default: the model's]
 */
guidance?: number, 
/**
 * The noise level that sampling starts from [default: the model's full noise, or less under a layout]
 */
firstSigma?: number, 
/**
 * How the concepts are composed [default: the model's]
 */
method?: Method, 
/**
 * [default: ancestral]
 */
solver?: Solver, 
/**
 * [default: none]
 */
corrector?: Corrector, 
/**
 * Particles for each picture, with the feynman-kac corrector [default: 4]
 */
particles?: number, 
/**
 * Draw N candidates and keep the one that the model itself finds likeliest to hold [default: 1]
 */
bestOf?: number, 
/**
 * In pixels, up to 2048. A larger picture than the model's is drawn in overlapping windows [default: the model's]
 */
width?: number, 
/**
 * In pixels, up to 512 [default: the model's]
 */
height?: number, };

export type Outcome = "holds" | "fails" | "unsure";

/**
 * What a concept's vocabulary says of it.
 */
export type Parts = { label?: string, subject?: ObjectDescription, point?: [number, number], relation?: Relation, object?: ObjectDescription, 
/**
 * The concepts inside a `JOINT` or an `ONLY`.
 */
members?: Array<Member>, words?: Array<TypedWord>, };

/**
 * Every list has one entry for each of the composition's concepts.
 */
export type Readout = { sigma: number, 
/**
 * The Euclidean length of each term.
 */
strengths: Array<number>, 
/**
 * The cosine between each pair of terms: 0 where they do not interfere, or where one is absent.
 */
cosines: Array<Array<number>>, };

export type Recipe = { version: number, expression: string, seed: number, 
/**
 * Pictures in the file, of consecutive seeds.
 */
count: number, 
/**
 * Version 1 has no first noise level: [`options`](Self::options) gives it.
 */
settings: Options, 
/**
 * The SHA-256 of the model file.
 */
model: string, 
/**
 * The same of each adapter or other model that the expression names.
 */
with?: { [key in string]: string }, };

/**
 * How to draw a saved picture again.
 */
export type Redrawing = { settings: Options, 
/**
 * Why the picture will not be the same, if it will not.
 */
difference?: string, };

export type Relation = "left of" | "right of" | "in front of" | "behind" | "next to";

/**
 * What a job does, for the user to see.
 */
export type Report = { 
/**
 * The canonical form of what was asked for.
 */
expression: string, 
/**
 * What the scores are summed over. `grounded` and `joint` make it differ from `expression`.
 */
sampled: string, 
/**
 * The concepts of `sampled`, in the order of read-outs and lifts.
 */
concepts: Array<string>, 
/**
 * Sentences on where the job departs from what was typed.
 */
notes: Array<string>, seed: number, 
/**
 * The seed that gives the kept candidate with no best-of.
 */
chosenSeed: number, settings: Settings, 
/**
 * Predictions for each finished sample: one for the unconditional and one for each concept, in each window,
 * at every evaluation.
 */
passes: number, };

/**
 * Objects with a colour and a shape, whose centres lie within `range` on both axes. A concept's
 * meaning is an `Assertion`.
 */
export type Scenes = { colours: Array<string>, shapes: Array<string>, range: [number, number], };

export type Settings = { steps: number, guidance: number, firstSigma: number, method: Method, solver: Solver, corrector: Corrector, particles: number, bestOf: number, 
/**
 * Where they were asked for.
 */
width?: number, height?: number, };

export type Solver = "ancestral" | "ddim" | "dpmpp-2m";

/**
 * A concept's meaning is its `Sentence`.
 */
export type Storybook = { 
/**
 * The trained words, in the order of the network's inputs.
 */
words: Array<string>, lexicon: Lexicon, };

export type TypedWord = { typed: string, 
/**
 * What the network is told for it, unless it is left out.
 */
read?: string, };

export type Verdict = { concept: string, 
/**
 * Of the concept in the whole picture, whatever NOT or box it stands under.
 */
outcome: Outcome, 
/**
 * That it holds; `None` from a model with no probability head.
 */
probability?: number, 
/**
 * Above 0 where it seems to hold: its log-odds or, with no head, CompLift's gain in denoising.
 */
lift: number, 
/**
 * Whether the expression needs it to hold, or to fail. `None` if it needs neither, as when another branch of its
 * OR is met, or if it is ruled out only inside a box.
 */
wanted?: boolean, };

/**
 * A vocabulary of any kind, as a model file holds it.
 */
export type Vocabulary = { "kind": "labels" } & Labels | { "kind": "scenes" } & Scenes | { "kind": "storybook" } & Storybook;

export type WordMap = { concept: string, word: string, 
/**
 * In cells, which cover the picture.
 */
width: number, height: number, 
/**
 * Row by row, as shares of the greatest.
 */
values: Array<number>, };
