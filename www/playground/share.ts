// Copying a link or the embed code.
import { element, find } from './dom.ts';
import { refuse } from './notice.ts';
import { adaptersOf } from './state/library.ts';
import { entryOf, requireReadable, type Snapshot } from './state/snapshot.ts';
import { pictureAttributes, withoutAbsent } from './state/state.ts';
import type { Store } from './state/store.ts';

/** dist/offline.html carries its files inside it. */
const isSingleFile = (): boolean => 'conjoinPacked' in globalThis;

/** The browser writes the markup, so that an expression stays text. */
function embedCode({ state, open }: Snapshot): string {
  const src = isSingleFile() ? 'conjoin-standalone.js' : new URL('conjoin.js', location.href).href;
  const model = open.file ? `./${encodeURIComponent(open.name)}` : open.key;
  const used = adaptersOf(open.key).filter((name) => state.expression.includes(`@${name}`));
  const attributes = withoutAbsent({ model, with: used.join(' ') || undefined, ...pictureAttributes(state) });
  const widget = element('conjoin-sampler', { ...attributes, controls: '' });
  return `${element('script', { src }).outerHTML}\n${widget.outerHTML}`;
}

/** Without `?backend=`, which is about this machine. */
const linkTo = (snapshot: Snapshot): string => location.href.replace(/[?#].*/, '') + entryOf(snapshot).fragment;

export function mountShare(store: Store): void {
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
  const share = async (): Promise<void> => {
    const now = await store.settled();
    requireReadable(now);
    link.value = linkTo(now);
    embed.value = embedCode(now);
    status.textContent = '';
    find('p', 'share-file-note').hidden = now.open.file === undefined;
    find('p', 'share-offline-note').hidden = !isSingleFile();
    find('dialog', 'share-dialog').showModal();
  };
  find('button', 'share').addEventListener('click', () => {
    share().catch((error: unknown) => refuse('There is nothing to share yet', error));
  });
}
