import { modelFile } from '../engine/files.ts';
import { Resident } from '../engine/resident.ts';
import { oneOf } from './errors.ts';
import { textOf } from './expressions.ts';
import { PictureSampling } from './sampling.ts';
import type {
  Backend,
  BackendChoice,
  Expression,
  ExpressionNode,
  LoadOptions,
  MixtureInfo,
  ModelInfo,
  ModelSource,
  PictureOptions,
} from './types.ts';

/** What a network and a mixture have in common. */
export abstract class LoadedModel<Info extends MixtureInfo> {
  constructor(
    protected readonly resident: Resident,
    readonly info: Info = resident.info as Info,
  ) {}

  /** It can change from `webgpu` to `cpu`, if the GPU keeps failing. */
  get backend(): Backend {
    return this.resident.backend;
  }

  /** Rejects with an `ExpressionError` that has a `span`, and perhaps a `suggestion`. */
  parse(text: string): Promise<ExpressionNode> {
    return this.resident.call('parse', [text]);
  }

  /** Ends its samplings too. */
  dispose(): void {
    this.resident.dispose();
  }
}

export class Model extends LoadedModel<ModelInfo> {
  /** Nothing is computed, or checked, until the result is iterated or finished. */
  sample(expression: Expression, { preview = 'noise', ...options }: PictureOptions = {}): PictureSampling {
    const show = oneOf('preview', preview, ['noise', 'guess']);
    return new PictureSampling(this.resident, textOf(expression), show, { ...options, count: 1 });
  }
}

/** Calls with the same source share one download, and one copy of the weights for each backend. */
export async function loadModel(
  source: ModelSource = 'scenes',
  { backend = 'auto', ...options }: LoadOptions & { backend?: BackendChoice } = {},
): Promise<Model> {
  const choice = oneOf('backend', backend, ['auto', 'webgpu', 'cpu']);
  return new Model(await Resident.load({ file: modelFile(source) }, choice, options));
}
