import { element } from '../widget/dom.ts';

/** iOS reads the blob only once the visitor has answered its question about the download. */
const REVOKE_AFTER_MS = 10 * 60_000;
const MOST_WORDS = 8;

/** Such as `conjoin-red-cube-7.png`, from the words of any text, and `ending`. */
export function fileName(text: string, ending: string): string {
  const words = text.toLowerCase().match(/\p{L}{1,24}/gu) ?? [];
  return ['conjoin', ...words.slice(0, MOST_WORDS), ending].join('-');
}

export function download(contents: Blob, name: string): void {
  const href = URL.createObjectURL(contents);
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}
