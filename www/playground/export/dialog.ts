// "Save PNG", and the dialog behind "Export".
import { download, fileName } from '../../saving/download.ts';
import { find, withCode } from '../dom.ts';
import { failure, refuse } from '../notice.ts';
import { isPixelArt } from '../picture/picture.ts';
import { requireReadable, sizeOf } from '../state/snapshot.ts';
import type { Store } from '../state/store.ts';
import { FIGURES, type Order } from './figures.ts';

/** The scale that is first offered makes a picture about this high. */
const USUAL_HEIGHT = 512;

type Figure = keyof typeof FIGURES;

/** `onScreen` gives what the views are turned to. */
export function mountExport(store: Store, onScreen: () => Pick<Order, 'seeds' | 'progress'>): void {
  const [dialog, form, status] = [
    find('dialog', 'export-dialog'),
    find('form', 'export-form'),
    find('p', 'export-status'),
  ];
  const [scale, sharp] = [find('input', 'export-scale'), find('input', 'export-sharp')];
  let work = new AbortController();
  let setUpFor: string | undefined;

  async function save(figure: Figure, look: Pick<Order, 'scale' | 'isSharp' | 'signal'>): Promise<string> {
    const snapshot = await store.settled();
    requireReadable(snapshot);
    const { make, ending } = FIGURES[figure];
    const file = await make({ snapshot, ...onScreen(), ...look });
    look.signal.throwIfAborted();
    // The visitor may have gone on while a picture was finishing, and the file is then of the newer state.
    const { expression, seed } = store.now.state;
    const name = fileName(expression, `${seed}${ending}`);
    download(file, name);
    return name;
  }

  function showSize(): void {
    const sides = sizeOf(store.now).map((side) => Math.max(1, Math.round(side * scale.valueAsNumber)));
    find('output', 'export-size').value = scale.validity.valid ? `${sides.join(' × ')} pixels a picture` : '';
  }

  async function open(): Promise<void> {
    const now = await store.settled();
    requireReadable(now);
    if (setUpFor !== now.open.key) {
      setUpFor = now.open.key;
      scale.valueAsNumber = Math.ceil(USUAL_HEIGHT / now.open.model.info.height);
      sharp.checked = isPixelArt(now.open);
    }
    showSize();
    status.replaceChildren();
    dialog.showModal();
  }

  find('button', 'save').addEventListener('click', () => {
    const look = { scale: 1, isSharp: true, signal: new AbortController().signal };
    save('picture', look).catch((error: unknown) => refuse('There is no picture to save', error));
  });
  find('button', 'export').addEventListener('click', () => {
    open().catch((error: unknown) => refuse('There is nothing to export yet', error));
  });
  scale.addEventListener('input', showSize);
  dialog.addEventListener('close', () => work.abort());
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    work.abort();
    const { signal } = (work = new AbortController());
    const say = (text: string): void => {
      if (!signal.aborted) status.replaceChildren(...withCode(text));
    };
    say('Drawing…');
    save(new FormData(form).get('figure') as Figure, {
      scale: scale.valueAsNumber,
      isSharp: sharp.checked,
      signal,
    }).then(
      (name) => say(`Saved as \`${name}\`.`),
      (error: unknown) => say(failure('It could not be exported', error)),
    );
  });
}
