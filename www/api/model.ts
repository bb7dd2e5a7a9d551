import { modelFile, type SourceFile } from '../engine/files.ts';
import { Resident } from '../engine/resident.ts';
import { ConjoinError } from './errors.ts';
import { textOf } from './expressions.ts';
import { BACKENDS, checkOptions, checkValue, LOAD_OPTIONS, PREVIEWS, SAMPLE_OPTIONS } from './options.ts';
import { PictureSampling } from './sampling.ts';
import type {
  Backend,
  Expression,
  ExpressionNode,
  MixtureInfo,
  ModelInfo,
  ModelOptions,
  ModelSource,
  PictureOptions,
  Recipe,
  Redrawing,
} from './types.ts';

/** What a network and a mixture have in common. */
export abstract class LoadedModel<Info extends MixtureInfo> {
  protected readonly resident: Resident;
  readonly info: Info;

  constructor(resident: Resident, info = resident.info as Info) {
    this.resident = resident;
    this.info = info;
  }

  /** Where the next sampling will run. It changes when `auto` finds the GPU faster, or if the GPU keeps failing. */
  get backend(): Backend {
    return this.resident.backend;
  }

  /** Rejects with an `ExpressionError` that has a `span`, and perhaps a `suggestion`. */
  async parse(text: string): Promise<ExpressionNode> {
    return this.resident.call('parse', [textOf(text)]);
  }

  /** Ends its samplings too. */
  dispose(): void {
    this.resident.dispose();
  }
}

export class Model extends LoadedModel<ModelInfo> {
  /** How many pictures can be computed at once. Samplings that overlap are shared out among that many workers. */
  get parallel(): number {
    return this.resident.parallel;
  }

  /** The settings that draw a saved PNG again, whichever release saved it. */
  async redrawing(recipe: Recipe): Promise<Redrawing> {
    checkValue('a recipe', recipe, 'object');
    return this.resident.call('redrawing', [recipe]);
  }

  /** Throws for an option of the wrong name or type. Nothing else is checked, or computed, until it is asked for. */
  sample(expression: Expression, options: PictureOptions = {}): PictureSampling {
    const { preview = 'noise', ...rest } = checkOptions(options, { ...SAMPLE_OPTIONS, preview: PREVIEWS });
    return new PictureSampling(this.resident, textOf(expression), preview, { ...rest, count: 1 });
  }
}

/** Calls with the same source share one download, and one copy of the weights in each worker. */
export async function loadModel(source: ModelSource = 'scenes', options: ModelOptions = {}): Promise<Model> {
  options.signal?.throwIfAborted();
  const kinds = { ...LOAD_OPTIONS, backend: BACKENDS, with: 'object' } as const;
  const { backend = 'auto', with: others = {}, ...rest } = checkOptions(options, kinds);
  if (Array.isArray(others)) throw new ConjoinError('SettingsError', 'with must be an object, as in { ink: url }');
  const companions = Object.entries(others).map(([name, other]): [string, SourceFile] => [name, modelFile(other)]);
  return new Model(await Resident.load({ file: modelFile(source), companions }, backend, rest));
}
