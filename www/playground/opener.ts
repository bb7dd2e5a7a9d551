// Opens what comes from outside the page: a link, a saved picture, or a model.
import { readRecipe, type Recipe, type Redrawing } from '../api/index.ts';
import { MOST_MEGABYTES } from '../engine/downloads.ts';
import { examplesFor, stateOf } from './examples/index.ts';
import type { Entry } from './state/address.ts';
import { canRead, isFileKey, keyOfFile, type Library, type OpenModel, weightsOf } from './state/library.ts';
import { fromFragment, type Link } from './state/link.ts';
import { type Snapshot, snapshotOf, withText } from './state/snapshot.ts';
import { settingsIn, type State, withSettings } from './state/state.ts';
import type { Store } from './state/store.ts';

const PNG_SIGNATURE = [0x89, 0x50, 0x4e, 0x47];

/** Something for the visitor to know, if there is anything. */
type News = string | undefined;

/** The very weights that a link names, if they are here, and otherwise the model of that name. */
export const modelFor = async ({ state, weights = '' }: Link, library: Library): Promise<OpenModel> =>
  library.withWeights(weights) ?? library.get(state.model);

/** The settings that draw a recipe again. A first noise level that the model would choose anyway is left to it. */
async function redrawing({ model }: OpenModel, recipe: Recipe): Promise<Redrawing> {
  const { settings, difference } = await model.redrawing(recipe);
  // A low one suits a layout, and would spoil whatever the visitor typed next.
  const sampling = model.sample(recipe.expression, { method: settings.method, seed: recipe.seed, steps: 1 });
  const usual = await sampling.finish().catch(() => undefined);
  sampling.dispose();
  usual?.image.close();
  const firstSigma = settings.firstSigma === usual?.report.settings.firstSigma ? undefined : settings.firstSigma;
  return { settings: withSettings(settingsIn(settings), { firstSigma }), difference };
}

export async function snapshotIn(
  { state, weights, version }: Link,
  open: OpenModel,
  unread?: string,
): Promise<Snapshot> {
  // On the weights that it was made with, a version 1 sum started from less noise than a sum does now.
  const isOldSum = version === 1 && state.settings.method === 'sum' && (weights ?? open.weights) === open.weights;
  const { settings } = isOldSum ? await redrawing(open, { ...state, version, count: 1 }) : state;
  const snapshot = await snapshotOf({ ...state, settings }, open);
  return unread === undefined ? snapshot : withText(snapshot, unread);
}

const differs = (what: string): string =>
  `${what} was made with other weights than this page has, so the picture will differ. Open their file to get it back.`;

async function isPng(file: File): Promise<boolean> {
  const start = new Uint8Array(await file.slice(0, PNG_SIGNATURE.length).arrayBuffer());
  return PNG_SIGNATURE.every((byte, at) => start[at] === byte);
}

export class Opener {
  /** What a link or a picture holds, until its model file comes or the visitor moves on. */
  #wanting?: Link;
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
    store.addEventListener('change', () => (this.#wanting = undefined));
  }

  /** Call once a link has been opened, or has failed to. */
  noteLink(link: Link): News {
    const { state, weights, version } = link;
    const { open } = this.store.now;
    if (isFileKey(state.model) && state.model !== open.key) this.#wanting = link;
    if (weights === undefined || weights === open.weights) {
      const isExact = version !== 1 || state.settings.method === 'sum';
      return isExact
        ? undefined
        : 'This link is from an earlier release, whose methods were not quite these, so the picture may differ.';
    }
    this.#wanting = { ...link, state: { ...state, model: keyOfFile(weights) } };
    return differs('This link');
  }

  async link({ fragment, unread }: Entry, options?: { isInAddress: boolean }): Promise<News> {
    let link: Link | undefined;
    const load = async (): Promise<[Link, OpenModel]> => {
      link = fromFragment(fragment);
      return [link, await modelFor(link, this.store.library)];
    };
    try {
      const isOpened = await this.store.after(load(), (loaded) => snapshotIn(...loaded, unread), options);
      return isOpened && link ? this.noteLink(link) : undefined;
    } catch (error) {
      if (link) this.noteLink(link);
      throw error;
    }
  }

  /** Each model in the list keeps its own work. */
  async model(key: string): Promise<void> {
    const { store } = this;
    await store.after(
      store.library.get(key),
      async (open, now) => store.lastWith(key) ?? (await this.#carried(open, now)) ?? this.#fresh(open, now),
    );
  }

  async file(file: File): Promise<News> {
    if (file.size > MOST_MEGABYTES * 2 ** 20) throw new Error(`it is over ${MOST_MEGABYTES} MB`);
    if (await isPng(file)) return this.#picture(file);
    if (file.type.startsWith('image/')) throw new Error('only a PNG that Conjoin saved holds a recipe');
    const { store } = this;
    const isOpened = await store.after(store.library.add(file), async (open, now) => {
      if (this.#wanting?.state.model === open.key) return snapshotIn(this.#wanting, open);
      return (await this.#carried(open, now)) ?? store.lastWith(open.key) ?? this.#fresh(open, now);
    });
    return `\`${file.name}\` is now ${isOpened ? 'the model' : 'in the list of models'}. It stays on this machine.`;
  }

  async #picture(file: File): Promise<News> {
    const { store } = this;
    const recipe = await readRecipe(file);
    const { expression, seed, count, settings, model: hash, version } = recipe;
    const made: State = {
      ...store.now.state,
      model: keyOfFile(hash),
      expression,
      seed,
      settings: withSettings(settingsIn(settings), {}),
      ...(count > 1 && { view: 'seeds' }),
    };
    const wanting = { state: made, weights: weightsOf(hash), version };
    let difference: string | undefined;
    const isOpened = await store.after(
      store.library.makerOf(wanting.weights, expression, store.now.open),
      async (open) => {
        if (!open) {
          this.#wanting = wanting;
          throw new Error('it was made with another model; open that model’s file');
        }
        const redrawn = await redrawing(open, recipe);
        difference = redrawn.difference;
        return snapshotOf({ ...made, settings: redrawn.settings }, open);
      },
    );
    if (!isOpened) return `\`${file.name}\` was not opened, because you changed the page while its model loaded.`;
    if (store.now.open.weights === wanting.weights) return difference && `\`${file.name}\`: ${difference}.`;
    this.#wanting = wanting;
    return differs(`\`${file.name}\``);
  }

  /** The present work, if this model knows its words. */
  async #carried(open: OpenModel, { state, text, open: before }: Snapshot): Promise<Snapshot | undefined> {
    const isAlike = open.model.info.vocabulary.kind === before.model.info.vocabulary.kind;
    return isAlike && (await canRead(open, state.expression))
      ? withText(await snapshotOf(state, open), text)
      : undefined;
  }

  #fresh(open: OpenModel, { state }: Snapshot): Promise<Snapshot> {
    return snapshotOf(stateOf(open.key, examplesFor(open)[0], state.view), open);
  }
}
