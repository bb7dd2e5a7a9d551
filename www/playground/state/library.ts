import { type BackendChoice, label, loadModel, type Model, shippedModels } from '../../api/index.ts';

export interface OpenModel {
  /** What a state calls it. */
  key: string;
  name: string;
  model: Model;
  /** Where it came from, if it is not shipped. */
  file?: File;
  /** Each label as it must be typed. A model of scenes has none. */
  labels: string[];
}

const FILE_PREFIX = 'file-';

export const keyOfFile = (hash: string): string => FILE_PREFIX + hash.slice(0, 12);

async function describe(model: Model, key: string, file?: File): Promise<OpenModel> {
  const { vocabulary } = model.info;
  const names = vocabulary.kind === 'labels' ? vocabulary.labels : [];
  const labels = await Promise.all(names.map(async (name) => (await model.parse(label(name))).text));
  return { key, name: file?.name ?? key, model, file, labels };
}

/** The shipped models, and the files that the visitor has opened. Each stays loaded, so that Back can return to it. */
export class Library {
  readonly #open = new Map<string, OpenModel>();

  constructor(readonly backend: BackendChoice) {}

  get choices(): Pick<OpenModel, 'key' | 'name'>[] {
    const files = [...this.#open.values()].filter(({ file }) => file);
    return [...shippedModels.map((name) => ({ key: name, name })), ...files];
  }

  /** A link never makes the page download anything but a shipped model. */
  async get(key: string): Promise<OpenModel> {
    const known = this.#open.get(key);
    if (known) return known;
    if (key.startsWith(FILE_PREFIX))
      throw new Error('it needs a model file, which a link cannot carry; open that file');
    if (!shippedModels.includes(key)) throw new Error(`there is no model \`${key}\`, only ${shippedModels.join(', ')}`);
    return this.#keep(await describe(await loadModel(key, { backend: this.backend }), key));
  }

  async add(file: File): Promise<OpenModel> {
    // A copy, because training may write over the file while the page still needs it.
    const copy = new File([await file.arrayBuffer()], file.name);
    const model = await loadModel(copy, { backend: this.backend });
    const key = keyOfFile(model.info.hash);
    const known = this.#open.get(key);
    if (known) model.dispose();
    return known ?? this.#keep(await describe(model, key, copy));
  }

  /** Looks among the loaded models first, and downloads the other shipped ones only if it must. */
  async withHash(hash: string): Promise<OpenModel | undefined> {
    for (const key of [...this.#open.keys(), ...shippedModels]) {
      const open = await this.get(key);
      if (open.model.info.hash === hash) return open;
    }
    return undefined;
  }

  #keep(open: OpenModel): OpenModel {
    this.#open.set(open.key, open);
    return open;
  }
}

/** Where an object's centre can be, on both axes. */
export function rangeOf({ model }: OpenModel): [least: number, most: number] {
  const { vocabulary } = model.info;
  // The range is in single precision, and a position just outside it would be refused.
  const [least, most] = vocabulary.kind === 'scenes' ? vocabulary.range : [0, 1];
  return [Math.ceil(100 * least - 1e-4) / 100, Math.floor(100 * most + 1e-4) / 100];
}
