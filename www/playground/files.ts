// Choosing a model, and opening what is dropped or picked: a saved picture, a model file or a link.
import { readRecipe } from '../api/index.ts';
import { find } from './dom.ts';
import { examplesFor } from './example-row.ts';
import { notify, refuse } from './notice.ts';
import { keyOfFile, type OpenModel } from './state/library.ts';
import { fromFragment } from './state/link.ts';
import { type State, withSettings } from './state/state.ts';
import type { Store } from './state/store.ts';

/** Far more than any model, and little enough to read without harm. */
const MOST_MEGABYTES = 256;
const PNG_SIGNATURE = [0x89, 0x50, 0x4e, 0x47];

const canRead = ({ model }: OpenModel, expression: string): Promise<boolean> =>
  model.parse(expression).then(
    () => true,
    () => false,
  );

/** `awaited` is a link's state that could not be opened, perhaps for want of a model file. */
export function mountFiles(store: Store, awaited?: State): void {
  const { library } = store;

  /** Keeps the expression if the model knows its words. */
  async function useModel(open: OpenModel): Promise<void> {
    const restored = awaited?.model === open.key ? awaited : undefined;
    if (restored) awaited = undefined;
    const isKept = await canRead(open, store.now.state.expression);
    const fresh = { expression: examplesFor(open)[0]?.expression ?? '', settings: {}, compare: undefined };
    await store.open(restored ?? { model: open.key, ...(isKept ? {} : fresh) });
  }

  async function restorePicture(file: File): Promise<void> {
    const { expression, seed, count, settings, model: hash } = await readRecipe(file);
    const { state, open } = store.now;
    const made = {
      ...state,
      expression,
      seed,
      settings: withSettings(settings, {}),
      view: count > 1 ? 'seeds' : state.view,
    } as const;
    const maker = await library.withHash(hash);
    if (maker) return store.open({ ...made, model: maker.key });
    awaited = { ...made, model: keyOfFile(hash) };
    if (!(await canRead(open, expression))) throw new Error('it was made with another model; open that model’s file');
    await store.open(made);
    notify(
      `\`${file.name}\` was made with other weights, so this picture differs. Open their file to get it back.`,
      'news',
    );
  }

  async function openFile(file: File): Promise<void> {
    if (file.size > MOST_MEGABYTES * 2 ** 20) throw new Error(`it is over ${MOST_MEGABYTES} MB`);
    const start = new Uint8Array(await file.slice(0, PNG_SIGNATURE.length).arrayBuffer());
    if (PNG_SIGNATURE.every((byte, at) => start[at] === byte)) return restorePicture(file);
    if (file.type.startsWith('image/')) throw new Error('only a PNG that Conjoin saved holds a recipe');
    await useModel(await library.add(file));
    notify(`\`${file.name}\` is now the model. It stays on this machine.`, 'news');
  }

  async function openFiles(files: File[]): Promise<void> {
    // A picture may need the model that came with it.
    const isPicture = (file: File): number => Number(file.type === 'image/png');
    for (const file of files.sort((a, b) => isPicture(a) - isPicture(b))) {
      await openFile(file).catch((error: unknown) => refuse(`\`${file.name}\` could not be opened`, error));
    }
  }

  const picker = find('input', 'file-picker');
  find('button', 'open-file').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    void openFiles([...(picker.files ?? [])]);
    // Otherwise picking the same file again would fire nothing.
    picker.value = '';
  });

  const openLink = async (url: string): Promise<void> => store.open(fromFragment(/#.*/.exec(url)?.[0] ?? ''));
  onDrop((dropped) => {
    if (dropped.files.length > 0) void openFiles([...dropped.files]);
    else
      openLink(dropped.getData('text/uri-list')).catch((error: unknown) =>
        refuse('That link could not be opened', error),
      );
  });

  const choice = find('select', 'model');
  const showChoices = (): void => {
    choice.replaceChildren(...library.choices.map(({ key, name }) => new Option(name, key)));
    choice.value = store.now.state.model;
  };
  choice.addEventListener('change', () => {
    const loading = find('span', 'model-loading');
    loading.hidden = false;
    library
      .get(choice.value)
      .then(useModel)
      .catch((error: unknown) => refuse('That model could not be loaded', error))
      .finally(() => {
        loading.hidden = true;
        showChoices();
      });
  });
  store.watchSettled(showChoices);
}

/** Shows the drop target while a file or a link is over the page. */
function onDrop(receive: (dropped: DataTransfer) => void): void {
  const target = find('div', 'drop-target');
  const isOurs = ({ dataTransfer }: DragEvent): boolean =>
    dataTransfer?.types.some((type) => type === 'Files' || type === 'text/uri-list') ?? false;
  addEventListener('dragover', (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    target.hidden = false;
  });
  target.addEventListener('dragleave', () => (target.hidden = true));
  addEventListener('drop', (event) => {
    target.hidden = true;
    if (!event.dataTransfer || !isOurs(event)) return;
    event.preventDefault();
    receive(event.dataTransfer);
  });
}
