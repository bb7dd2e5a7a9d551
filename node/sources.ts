// Where the command's models and adapters come from.
import { existsSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

import { shippedAdapters, shippedModels } from '../www/api/index.ts';
import { modelFile } from '../www/engine/files.ts';
import { companionsIn } from '../www/widget/attributes.ts';
import type { Flags } from './command.ts';

export const CLASS_FLAGS = ['null-class', 'labels'];
export const CLASS_USAGE = `  --null-class N, --labels A,B,…
                 For a diffusers model: the class that means "no class", and names for the others`;

/** What the API calls a shipped name, a URL, a path, or a name on the Hugging Face Hub. */
export function sourceOf(name: string, flags: Flags = {}): string {
  const classes = new URLSearchParams(CLASS_FLAGS.flatMap((flag) => (flags[flag] ? [[flag, flags[flag]]] : [])));
  const isShipped = [...shippedModels, ...shippedAdapters].includes(name);
  const isOnHub = /^\w[\w.-]*\/\w[\w.-]*$/.test(name) && !name.endsWith('.safetensors') && !existsSync(name);
  const isFolder = isOnHub || name.endsWith('/') || statSync(name, { throwIfNoEntry: false })?.isDirectory();
  if (classes.size > 0 && (isShipped || !isFolder)) {
    throw new Error(`--null-class and --labels are for a diffusers pipeline, and ${name} is not one`);
  }
  if (isShipped) return name;
  const hub = (process.env.HF_ENDPOINT ?? 'https://huggingface.co').replace(/\/$/, '');
  const url = isOnHub ? `${hub}/${name}/resolve/main` : /^(https?|file):/i.test(name) ? name : pathToFileURL(name).href;
  return isFolder ? `${url.replace(/\/?$/, '/')}#${classes.toString()}` : url;
}

export const companionSources = (entries: string[]): Record<string, string> =>
  Object.fromEntries(Object.entries(companionsIn(entries)).map(([name, source]) => [name, sourceOf(source)]));

/** As one file, even if it is a folder. */
export async function bytesOf(source: string): Promise<Uint8Array> {
  const need = new AbortController();
  const payload = await modelFile(source)
    .read(need.signal)
    .finally(() => need.abort());
  return new Uint8Array(await new Blob([payload as BlobPart]).arrayBuffer());
}
