import { type BackendChoice, label, loadModel, type Model, shippedAdapters, shippedModels } from '../../api/index.ts';

export interface OpenModel {
  /** What a state calls it. */
  key: string;
  name: string;
  model: Model;
  /** The start of its file's hash. */
  weights: string;
  /** Where it came from, if it is not shipped. */
  file?: File;
  /** Each label as it must be typed. A model of scenes has none. */
  labels: string[];
}

const FILE_PREFIX = 'file-';

export const weightsOf = (hash: string): string => hash.slice(0, 12);
export const keyOfFile = (hash: string): string => FILE_PREFIX + weightsOf(hash);
export const isFileKey = (key: string): boolean => key.startsWith(FILE_PREFIX);

/** The adapters that are loaded with a model. */
export const adaptersOf = (key: string): readonly string[] => (key === 'storybook' ? shippedAdapters : []);

/** The weights that release 0.1.0 shipped. Its links do not name them, and its PNGs name nothing else. */
export const FIRST_RELEASE = new Map([
  ['scenes', '67a04de5fe3b'],
  ['faces', '880f07e4a3d6'],
]);

async function describe(model: Model, key: string, file?: File): Promise<OpenModel> {
  const { vocabulary } = model.info;
  const names = vocabulary.kind === 'labels' ? vocabulary.labels : [];
  const labels = await Promise.all(names.map(async (name) => (await model.parse(label(name))).text));
  return { key, name: file?.name ?? key, model, weights: weightsOf(model.info.hash), file, labels };
}

export const readsSentences = ({ model }: OpenModel): boolean => model.info.vocabulary.kind === 'storybook';

export const canRead = ({ model }: OpenModel, expression: string): Promise<boolean> =>
  model.parse(expression).then(
    () => true,
    () => false,
  );

/** The shipped models, and the files that the visitor has opened. Each stays loaded, so that Undo can return to it. */
export class Library {
  readonly #open = new Map<string, OpenModel>();
  readonly backend: BackendChoice;

  constructor(backend: BackendChoice) {
    this.backend = backend;
  }

  get choices(): Pick<OpenModel, 'key' | 'name'>[] {
    const files = [...this.#open.values()].filter(({ file }) => file);
    return [...shippedModels.map((name) => ({ key: name, name })), ...files];
  }

  /** A link never makes the page download anything but a shipped model. */
  async get(key: string): Promise<OpenModel> {
    const known = this.#open.get(key);
    if (known) return known;
    if (isFileKey(key)) throw new Error('it needs a model file, which a link cannot carry; open that file');
    if (!shippedModels.includes(key)) throw new Error(`there is no model \`${key}\`, only ${shippedModels.join(', ')}`);
    const adapters = Object.fromEntries(adaptersOf(key).map((name) => [name, name]));
    return this.#keep(await describe(await loadModel(key, { backend: this.backend, with: adapters }), key));
  }

  async add(file: File): Promise<OpenModel> {
    // A copy, because training may write over the file while the page still needs it.
    const copy = new File([await file.arrayBuffer()], file.name);
    const model = await loadModel(copy, { backend: this.backend });
    return this.#keep(await describe(model, keyOfFile(model.info.hash), copy));
  }

  /** The model with these weights, if it is loaded. */
  withWeights(weights: string): OpenModel | undefined {
    return [...this.#open.values()].find((open) => open.weights === weights);
  }

  /** The model that drew a picture, or else the likeliest to stand in for it. It downloads no more than it must. */
  async makerOf(weights: string, expression: string, present: OpenModel): Promise<OpenModel | undefined> {
    const loaded = this.withWeights(weights);
    if (loaded) return loaded;
    const successor = shippedModels.find((name) => FIRST_RELEASE.get(name) === weights);
    if (successor !== undefined) return this.get(successor);
    const others = [present];
    for (const name of shippedModels) {
      const open = await this.get(name);
      if (open.weights === weights) return open;
      others.push(open);
    }
    // A model of sentences makes something of nearly any text, so it is the last to be asked.
    others.sort((a, b) => Number(readsSentences(a)) - Number(readsSentences(b)));
    for (const open of others) if (await canRead(open, expression)) return open;
    return undefined;
  }

  /** Two loads of one model can overlap, and the first to arrive stays. */
  #keep(open: OpenModel): OpenModel {
    const known = this.#open.get(open.key);
    if (known) open.model.dispose();
    else this.#open.set(open.key, open);
    return known ?? open;
  }
}

/** Where an object's centre can be, on both axes. */
export function rangeOf({ model }: OpenModel): [least: number, most: number] {
  const { vocabulary } = model.info;
  // The range is in single precision, and a position just outside it would be refused.
  const [least, most] = vocabulary.kind === 'scenes' ? vocabulary.range : [0, 1];
  return [Math.ceil(100 * least - 1e-4) / 100, Math.floor(100 * most + 1e-4) / 100];
}
