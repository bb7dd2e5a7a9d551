// Each URL is downloaded once for the page. The bytes are kept while they are held, so that another worker can start
// without the network.
import { ConjoinError } from '../api/errors.ts';
import type { LoadProgress } from '../api/types.ts';
import { platform } from './platform.ts';

const STALL_MS = 30_000;
/** The most weights that a model may have, at four bytes each. */
export const MOST_MEGABYTES = 520;
/** How long a download outlives its last holder, since a widget that changes lets go and asks again at once. */
const GRACE_MS = 2000;

const downloads = new Map<string, Download>();
/** URLs whose last answer was no good. The browser's cache may hold that answer. */
const suspect = new Set<string>();

/** Fires `progress` whenever any download advances. */
export const downloadEvents = new EventTarget();

function failure(url: string, cause: string): ConjoinError {
  return new ConjoinError('DownloadError', `${url.split('?')[0] ?? url} could not be downloaded: ${cause}`);
}

/** The browser gave no answer at all. It does not say whether the network or a rule is the cause. */
export class Refusal extends ConjoinError {
  constructor(url: string) {
    const cause = url.startsWith('file:')
      ? 'a page opened from disk cannot read other files; use conjoin-standalone.js or conjoin-page'
      : "the network is down, its server must send `Access-Control-Allow-Origin`, or the page's `connect-src` forbids it";
    super('DownloadError', failure(url, cause).message);
  }
}

/** Fails with the signal's reason if it aborts. */
async function receive(url: string, signal: AbortSignal, onBytes: (count: number, total: number) => void) {
  const response = await platform
    .fetch(url, { signal, cache: suspect.has(url) ? 'reload' : 'default' })
    .catch((error: unknown) => {
      throw signal.reason ?? (error instanceof ConjoinError ? error : new Refusal(url));
    });
  if (!response.ok) throw failure(url, `the server answered ${response.status} ${response.statusText}`.trim());
  const total = Number(response.headers.get('content-length'));
  if (total > MOST_MEGABYTES * 1e6) {
    await response.body?.cancel();
    throw failure(url, `it has ${Math.round(total / 1e6)} MB, and the limit is ${MOST_MEGABYTES} MB`);
  }
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      onBytes((loaded += chunk.length), total);
      output.enqueue(chunk);
    },
  });
  const buffer = await new Response(response.body?.pipeThrough(counter)).arrayBuffer().catch(() => {
    throw signal.reason ?? failure(url, `it was cut short after ${loaded} bytes`);
  });
  if (/^\s*<(!doctype|html)/i.test(new TextDecoder().decode(buffer.slice(0, 64)))) {
    throw failure(url, 'the server sent an HTML page in its place');
  }
  return new Uint8Array(buffer);
}

class Download {
  readonly progress: LoadProgress;
  readonly bytes: Promise<Uint8Array>;
  #holders = 0;
  #hasEnded = false;
  /** Everybody has let go of this attempt once, perhaps because it had stalled. */
  #isAbandoned = false;
  #attempt = new AbortController();
  #timer?: ReturnType<typeof setTimeout>;
  private readonly url: string;
  private readonly size: number | undefined;

  /** A file of known `size` is one of the few that are shipped, and is kept for good. */
  constructor(url: string, size?: number) {
    this.url = url;
    this.size = size;
    this.progress = { loaded: 0, total: size ?? 0 };
    this.bytes = this.#fetch().finally(() => {
      clearTimeout(this.#timer);
      this.#hasEnded = true;
    });
    this.bytes.then(
      () => this.#dropIfUnheld(),
      () => forgetDownload(url),
    );
  }

  hold(until: AbortSignal): void {
    if (until.aborted) return;
    this.#holders++;
    until.addEventListener('abort', () => {
      if (--this.#holders > 0) return;
      this.#isAbandoned = true;
      if (this.#hasEnded) setTimeout(() => this.#dropIfUnheld());
      else this.#endUnlessHeardIn(GRACE_MS);
    });
  }

  async #fetch(): Promise<Uint8Array> {
    for (;;) {
      const { signal } = (this.#attempt = new AbortController());
      this.#isAbandoned = false;
      this.#endUnlessHeardIn(STALL_MS);
      try {
        return await receive(this.url, signal, (loaded, total) => this.#advance(loaded, total));
      } catch (error) {
        if (!signal.aborted || !this.#deservesAnotherTry()) throw error;
      }
    }
  }

  /** Whoever took up an abandoned download must not suffer for its having stalled. */
  #deservesAnotherTry(): boolean {
    return this.#isAbandoned && this.#holders > 0;
  }

  #advance(loaded: number, announced: number): void {
    const total = this.size ?? announced;
    // A compressed answer's length is that of the compressed bytes.
    Object.assign(this.progress, { loaded, total: total > 0 ? Math.max(total, loaded) : 0 });
    if (this.#holders > 0) this.#endUnlessHeardIn(this.#isAbandoned ? GRACE_MS : STALL_MS);
    downloadEvents.dispatchEvent(new Event('progress'));
  }

  #endUnlessHeardIn(delay: number): void {
    clearTimeout(this.#timer);
    const cause = `it stalled, and nothing arrived for ${delay / 1000} s`;
    this.#timer = setTimeout(() => this.#attempt.abort(failure(this.url, cause)), delay);
  }

  #dropIfUnheld(): void {
    if (this.#holders === 0 && this.size === undefined && downloads.get(this.url) === this) downloads.delete(this.url);
  }
}

/** The download goes on, and its bytes are kept, until the signals of all who asked for it have aborted. */
export function download(url: string, until: AbortSignal, size?: number): Promise<Uint8Array> {
  const known = downloads.get(url) ?? new Download(url, size);
  downloads.set(url, known);
  known.hold(until);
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
