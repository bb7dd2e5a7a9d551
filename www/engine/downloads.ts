// Each URL is downloaded once for the page. The bytes are kept, so that a lost engine restarts without the network.
import { ConjoinError } from '../api/errors.ts';
import type { LoadProgress } from '../api/types.ts';

const downloads = new Map<string, { progress: LoadProgress; bytes: Promise<Uint8Array> }>();
/** URLs whose last answer was no good. The browser's cache may hold that answer. */
const suspect = new Set<string>();

/** Fires `progress` whenever any download advances. */
export const downloadEvents = new EventTarget();

function failure(url: string, cause: string): ConjoinError {
  return new ConjoinError('DownloadError', `${url.split('?')[0] ?? url} could not be downloaded: ${cause}`);
}

async function request(url: string): Promise<Response> {
  if (url.startsWith('file:')) {
    throw failure(url, 'a page opened from disk cannot read other files; use conjoin-standalone.js or conjoin-page');
  }
  const response = await fetch(url, { cache: suspect.has(url) ? 'reload' : 'default' }).catch(() => {
    throw failure(url, "the network is down, or CORS or the page's `connect-src` forbids it");
  });
  if (!response.ok) throw failure(url, `the server answered ${response.status} ${response.statusText}`.trim());
  return response;
}

async function receive(url: string, progress: LoadProgress): Promise<Uint8Array> {
  const response = await request(url);
  progress.total ||= Number(response.headers.get('content-length'));
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      progress.loaded += chunk.length;
      // A compressed answer's length is that of the compressed bytes.
      if (progress.total > 0) progress.total = Math.max(progress.total, progress.loaded);
      downloadEvents.dispatchEvent(new Event('progress'));
      output.enqueue(chunk);
    },
  });
  const buffer = await new Response(response.body?.pipeThrough(counter)).arrayBuffer().catch(() => {
    throw failure(url, `it was cut short after ${progress.loaded} bytes`);
  });
  if (/^\s*<(!doctype|html)/i.test(new TextDecoder().decode(buffer.slice(0, 64)))) {
    throw failure(url, 'the server sent an HTML page in its place');
  }
  return new Uint8Array(buffer);
}

export function download(url: string, size = 0): Promise<Uint8Array> {
  let known = downloads.get(url);
  if (known === undefined) {
    const progress = { loaded: 0, total: size };
    known = { progress, bytes: receive(url, progress) };
    known.bytes.catch(() => forgetDownload(url));
    downloads.set(url, known);
  }
  return known.bytes;
}

/** Makes the next download of `url` ask the server again. */
export function forgetDownload(url: string): void {
  downloads.delete(url);
  suspect.add(url);
}

export function progressOf(urls: string[]): LoadProgress {
  const parts = urls.flatMap((url) => downloads.get(url)?.progress ?? []);
  const sum = (key: keyof LoadProgress): number => parts.reduce((total, part) => total + part[key], 0);
  return { loaded: sum('loaded'), total: parts.every((part) => part.total > 0) ? sum('total') : 0 };
}
