// The ways in: the list of models, the file picker, a drop, and the address bar.
import { pipelineFile } from '../api/index.ts';
import { find } from './dom.ts';
import { OPENING } from './examples/index.ts';
import { dismissNotice, failure, notify, refuse } from './notice.ts';
import type { Opener } from './opener.ts';
import { entryInAddress } from './state/address.ts';
import { toFragment } from './state/link.ts';
import type { Store } from './state/store.ts';

export const BROKEN_LINK = 'This link could not be opened';

/** Every file has its line in the message. */
async function openFiles(opener: Opener, files: (File | FileSystemDirectoryEntry)[]): Promise<void> {
  // A picture may need the model that came with it.
  const isPicture = (file: object): number => Number(file instanceof File && file.type === 'image/png');
  const [problems, news]: [string[], string[]] = [[], []];
  for (const file of files.sort((a, b) => isPicture(a) - isPicture(b))) {
    const open = async (): ReturnType<Opener['file']> =>
      opener.file(file instanceof File ? file : await pipelineFile(file));
    await open().then(
      (line) => line && news.push(line),
      (error: unknown) => problems.push(failure(`\`${file.name}\` could not be opened`, error)),
    );
  }
  if (problems.length === files.length) news.push('Nothing has changed.');
  if (problems.length + news.length > 0)
    notify([...problems, ...news].join('\n'), problems.length ? 'problem' : 'news');
}

function mountModelChoice(store: Store, opener: Opener): void {
  const choice = find('select', 'model');
  const show = (): void => {
    find('span', 'model-loading').hidden = !store.isWaiting;
    if (store.isWaiting) return;
    const { choices } = store.library;
    if (choice.length !== choices.length)
      choice.replaceChildren(...choices.map(({ key, name }) => new Option(name, key)));
    choice.value = store.now.state.model;
  };
  choice.addEventListener('change', () => {
    opener.model(choice.value).catch((error: unknown) => refuse('That model could not be loaded', error));
  });
  store.watchSettled(show);
  store.addEventListener('wait', show);
}

export function mountFiles(store: Store, opener: Opener): void {
  const picker = find('input', 'file-picker');
  find('button', 'open-file').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    if (picker.files?.length) void openFiles(opener, [...picker.files]);
    // Otherwise picking the same file again would fire nothing.
    picker.value = '';
  });

  const openLink = (...link: Parameters<Opener['link']>): void => {
    opener.link(...link).then(
      (news) => (news ? notify(news, 'news') : dismissNotice()),
      (error: unknown) => refuse(BROKEN_LINK, error),
    );
  };
  addEventListener('popstate', () => {
    const { fragment, unread } = entryInAddress();
    openLink({ fragment: fragment || toFragment({ state: OPENING }), unread }, { isInAddress: true });
  });
  onDrop((dropped) => {
    // A folder is a diffusers pipeline. Its entry can be had only while the event lasts.
    const files = [...dropped.items].flatMap((item) => {
      const entry = item.webkitGetAsEntry();
      return (entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : item.getAsFile()) ?? [];
    });
    if (files.length > 0) void openFiles(opener, files);
    else openLink({ fragment: /#.*/.exec(dropped.getData('text/uri-list'))?.[0] ?? '' });
  });
  mountModelChoice(store, opener);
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
