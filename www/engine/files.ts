// Where the wasm modules and the models come from: beside the script, inside it, a URL, or the caller.
import { adapters, models, modules, type ShippedFile } from 'virtual:shipped';

import { ConjoinError } from '../api/errors.ts';
import type { Backend, ModelSource } from '../api/types.ts';
import { cpuModule } from './cpu-module.ts';
import { download, forgetDownload, Refusal } from './downloads.ts';
import { NoPipeline, packFolder, WEIGHTS } from './pipeline.ts';
import { platform } from './platform.ts';
import type { Payload } from './protocol.ts';
import { withScriptUrl } from './trusted-types.ts';

export interface SourceFile {
  /** Equal for files that are known to be the same. */
  key: unknown;
  urls: string[];
  /** The contents are wanted until the signal aborts. */
  read(until: AbortSignal): Promise<Payload>;
}

/** The names that `loadModel` knows. */
export const shippedModels: readonly string[] = Object.keys(models);
/** The storybook's adapters, which its `with` option knows by name. */
export const shippedAdapters: readonly string[] = Object.keys(adapters);

export function toPayload(contents: unknown, fault: 'ModelError' | 'RecipeError'): Payload {
  if (contents instanceof Blob) return contents;
  if (ArrayBuffer.isView(contents)) return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
  // Unlike `instanceof`, this knows a buffer from another frame.
  const kind = Object.prototype.toString.call(contents).slice('[object '.length, -1);
  if (kind === 'ArrayBuffer') return new Uint8Array(contents as ArrayBuffer);
  if (kind === 'Blob' || kind === 'File') return new Blob([contents as Blob]);
  throw new ConjoinError(fault, `a file's contents must be a Blob, an ArrayBuffer or a Uint8Array, not ${kind}`);
}

const held = (key: unknown, contents: Payload): SourceFile => ({
  key,
  urls: [],
  read: () => Promise.resolve(contents),
});

const remote = (url: string): SourceFile => ({ key: url, urls: [url], read: (until) => download(url, until) });

/** A self-contained script or page carries its files in this global; see node/packing.ts. */
const packedContents = (path: string): string | undefined =>
  (globalThis as { conjoinPacked?: Map<string, string> }).conjoinPacked?.get(path);

function packed(path: string): SourceFile | undefined {
  const contents = packedContents(path);
  return contents === undefined ? undefined : held(path, contents);
}

const scripts = new Map<string, Promise<unknown>>();

/** The site has each shipped file as a script too. A sandboxed frame, or a page on disk, may run what it cannot read. */
async function readAsScript(path: string, url: string, refusal: unknown): Promise<string> {
  if (!(refusal instanceof Refusal) || url.startsWith(`${origin}/`)) throw refusal;
  if (!scripts.has(path)) {
    const script = document.createElement('script');
    withScriptUrl(url.replace(/\?|$/, '.js$&'), (src) => (script.src = src));
    const ended = new Promise((resolve) => (script.onload = script.onerror = resolve));
    scripts.set(path, ended);
    void ended.then(() => scripts.delete(path));
    document.head.appendChild(script).remove();
  }
  await scripts.get(path);
  const contents = packedContents(path);
  if (contents === undefined) throw refusal;
  return contents;
}

function shipped({ path, size, url: locate }: ShippedFile): SourceFile {
  const carried = packed(path);
  if (carried) return carried;
  const url = locate();
  const read = (until: AbortSignal): Promise<Payload> =>
    download(url, until, size).catch((error: unknown) => readAsScript(path, url, error));
  return { key: path, urls: [url], read };
}

export const moduleFile = (backend: Backend): SourceFile => shipped(modules[backend === 'cpu' ? cpuModule() : backend]);

function absolute(url: string): string {
  try {
    return platform.locate(url);
  } catch {
    throw new ConjoinError('ModelError', `"${url}" is not a URL that a model can be downloaded from`);
  }
}

/** A URL that ends in a slash is the folder of a diffusers pipeline, or of a LoRA. One with no extension may be either. */
function remoteModel(url: string): SourceFile {
  const { protocol, pathname, search, hash } = new URL(url);
  if (['data:', 'blob:'].includes(protocol) || /\.[a-z]+$/i.test(pathname)) return remote(url);
  const within = (path: string): string => new URL(pathname.replace(/\/?$/, '/') + path + search, url).href;
  const readFolder = (until: AbortSignal): Promise<Payload> =>
    packFolder((path) => download(within(path), until), hash.slice(1));
  const readEither = (until: AbortSignal): Promise<Payload> =>
    download(url, until).catch((asFile: unknown) =>
      readFolder(until).catch((asFolder: unknown) => {
        throw asFolder instanceof NoPipeline ? asFile : asFolder;
      }),
    );
  return { key: url, urls: [url, ...WEIGHTS.map(within)], read: pathname.endsWith('/') ? readFolder : readEither };
}

export function modelFile(source: ModelSource): SourceFile {
  if (source instanceof URL) return remoteModel(source.href);
  if (typeof source !== 'string') return held(source, toPayload(source, 'ModelError'));
  if (/[./:]/.test(source)) return packed(source) ?? remoteModel(absolute(source));
  const file = Object.entries({ ...models, ...adapters }).find(([name]) => name === source)?.[1];
  if (file !== undefined) return shipped(file);
  const choices = [...shippedModels, ...shippedAdapters].join(', ');
  throw new ConjoinError('ModelError', `no shipped model is called "${source}": choose from ${choices}, or give a URL`);
}

/** For a file that arrived but was no good. */
export function discard(file: SourceFile): void {
  file.urls.forEach(forgetDownload);
}
