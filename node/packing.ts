// Puts files inside scripts, and scripts inside pages.
import { gzipSync } from 'node:zlib';

/** Code that leaves the files where www/engine/files.ts looks before it downloads. */
export function packFiles(files: { path: string; bytes: Uint8Array }[]): string {
  const entries = files.map(({ path, bytes }) => [path, gzipSync(bytes).toString('base64')]);
  return `globalThis.conjoinPacked = new Map([...(globalThis.conjoinPacked ?? []), ...${JSON.stringify(entries)}]);\n`;
}

/** Either of these sequences would change where the HTML parser ends the element. They occur only in literals. */
export function scriptTag(code: string, type = 'text/javascript'): string {
  return `<script type="${type}">${code.replace(/<(?=\/script|!--)/gi, '\\x3C')}</script>`;
}

export const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
