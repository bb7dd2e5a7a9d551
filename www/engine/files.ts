// Where the wasm modules and the models come from: beside the script, inside it, a URL, or the caller.
import { models, modules, type ShippedFile } from 'virtual:shipped';

import { ConjoinError } from '../api/errors.ts';
import type { Backend, ModelSource } from '../api/types.ts';
import { download, forgetDownload } from './downloads.ts';
import type { Payload } from './protocol.ts';

export interface SourceFile {
  /** Equal for files that are known to be the same. */
  key: unknown;
  urls: string[];
  read(): Promise<Payload>;
}

/** The names that `loadModel` knows. */
export const shippedModels: readonly string[] = Object.keys(models);

export const toPayload = (contents: Blob | ArrayBuffer | Uint8Array): Payload =>
  contents instanceof ArrayBuffer ? new Uint8Array(contents) : contents;

const held = (key: unknown, contents: Payload): SourceFile => ({
  key,
  urls: [],
  read: () => Promise.resolve(contents),
});

const remote = (url: string, size?: number): SourceFile => ({ key: url, urls: [url], read: () => download(url, size) });

/** A self-contained script or page carries its files in this global; see scripts/site/packing.ts. */
function packed(path: string): SourceFile | undefined {
  const contents = (globalThis as { conjoinPacked?: Map<string, string> }).conjoinPacked?.get(path);
  return contents === undefined ? undefined : held(path, contents);
}

const shipped = ({ path, size, url }: ShippedFile): SourceFile => packed(path) ?? remote(url(), size);

export const moduleFile = (backend: Backend): SourceFile => shipped(modules[backend]);

function absolute(url: string): string {
  try {
    return new Request(url).url;
  } catch {
    throw new ConjoinError('ModelError', `"${url}" is not a URL that a model can be downloaded from`);
  }
}

export function modelFile(source: ModelSource): SourceFile {
  if (source instanceof URL) return remote(source.href);
  if (typeof source !== 'string') return held(source, toPayload(source));
  if (/[./:]/.test(source)) return packed(source) ?? remote(absolute(source));
  const file = shippedModels.includes(source) ? models[source] : undefined;
  if (file !== undefined) return shipped(file);
  const choices = shippedModels.join(', ');
  throw new ConjoinError('ModelError', `no shipped model is called "${source}": choose from ${choices}, or give a URL`);
}

/** For a file that arrived but was no good. */
export function discard(file: SourceFile): void {
  file.urls.forEach(forgetDownload);
}
