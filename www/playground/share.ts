// Saving the picture, and copying a link or the embed code.
import { element, find } from './dom.ts';
import { refuse } from './notice.ts';
import { sampler } from './picture/picture.ts';
import { toFragment } from './state/link.ts';
import { pictureAttributes, withoutAbsent } from './state/state.ts';
import type { Snapshot, Store } from './state/store.ts';

/** dist/offline.html carries its files inside it. */
const isSingleFile = (): boolean => 'conjoinPacked' in globalThis;

/** The browser writes the markup, so that an expression stays text. */
function embedCode({ state, open }: Snapshot): string {
  const src = isSingleFile() ? 'conjoin-standalone.js' : new URL('conjoin.js', location.href).href;
  const model = open.file ? `./${encodeURIComponent(open.name)}` : open.key;
  const widget = element('conjoin-sampler', { ...withoutAbsent({ model, ...pictureAttributes(state) }), controls: '' });
  return `${element('script', { src }).outerHTML}\n${widget.outerHTML}`;
}

/** Without `?backend=`, which is about this machine. */
const linkTo = ({ state }: Snapshot): string => location.href.replace(/[?#].*/, '') + toFragment(state);

async function savePicture(store: Store): Promise<void> {
  const href = URL.createObjectURL(await sampler.toBlob());
  const { expression, seed } = store.now.state;
  const words = expression.toLowerCase().match(/\p{L}+/gu) ?? [];
  element('a', { href, download: `${['conjoin', ...words.slice(0, 8), seed].join('-')}.png` }).click();
  // The download has begun by the time of the next task.
  setTimeout(() => URL.revokeObjectURL(href));
}

export function mountShare(store: Store): void {
  find('button', 'save').addEventListener('click', () => {
    savePicture(store).catch((error: unknown) => refuse('There is no picture to save', error));
  });

  const status = find('p', 'copy-status');
  const [link, embed] = [find('textarea', 'link-text'), find('textarea', 'embed-text')];
  const copy = async (field: HTMLTextAreaElement): Promise<void> => {
    field.select();
    await navigator.clipboard.writeText(field.value);
  };
  for (const [id, field, what] of [
    ['copy-link', link, 'link'],
    ['copy-embed', embed, 'embed code'],
  ] as const) {
    find('button', id).addEventListener('click', () => {
      copy(field).then(
        () => (status.textContent = `The ${what} is copied.`),
        () => (status.textContent = `The browser would not copy the ${what}. It is selected, for you to copy.`),
      );
    });
  }
  find('button', 'share').addEventListener('click', () => {
    link.value = linkTo(store.now);
    embed.value = embedCode(store.now);
    status.textContent = '';
    find('p', 'share-file-note').hidden = store.now.open.file === undefined;
    find('p', 'share-offline-note').hidden = !isSingleFile();
    find('dialog', 'share-dialog').showModal();
  });
}
