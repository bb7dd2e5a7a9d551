import { element } from './dom.ts';

/** Hands a file to the browser's downloads. */
export function saveFile(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  element('a', { href, download: name }).click();
  // The download has begun by the time of the next task.
  setTimeout(() => URL.revokeObjectURL(href));
}
