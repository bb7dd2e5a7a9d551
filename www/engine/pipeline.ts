// Packs a diffusers pipeline's folder as one model file, as `src/cli/pipeline.rs` does. The wasm module checks it.
import { ConjoinError } from '../api/errors.ts';

/** Where each file is looked for: first as diffusers saves a pipeline now, and then as it once did. */
const CONFIGS = ['unet/config.json', 'config.json'];
const SCHEDULERS = ['scheduler/scheduler_config.json', 'scheduler_config.json'];
const weightsBeside = (config: string): string[] =>
  ['', '.fp16', '.bf16'].map((kind) => config.replace('config.json', `diffusion_pytorch_model${kind}.safetensors`));

/** Every place where the weights may be. */
export const WEIGHTS = CONFIGS.flatMap(weightsBeside);

/** Rejects if the folder has no such file. */
type Read = (path: string) => Promise<Blob | Uint8Array>;

/** A folder in which no `config.json` could be read. */
export class NoPipeline extends ConjoinError {}

async function first(read: Read, paths: string[], advice = ''): Promise<{ path: string; contents: Blob }> {
  const causes = [];
  for (const path of paths) {
    try {
      return { path, contents: new Blob([(await read(path)) as BlobPart]) };
    } catch (error) {
      causes.push((error as Error).message);
    }
  }
  const message = `a diffusers pipeline needs ${paths[0] ?? ''}${advice}: ${causes[0] ?? ''}`;
  throw new (paths === CONFIGS ? NoPipeline : ConjoinError)('ModelError', message);
}

async function parse({ path, contents }: { path: string; contents: Blob }): Promise<unknown> {
  try {
    return JSON.parse(await contents.text());
  } catch (error) {
    throw new ConjoinError('ModelError', `${path} is not JSON: ${(error as Error).message}`);
  }
}

/** From text such as `null-class=10&labels=cat,dog`. */
function classesOf(text: string): { null_class?: number; labels?: string[] } {
  const options = new URLSearchParams(text);
  const nullClass = options.get('null-class') ?? 'none';
  if (!/^(\d{1,9}|none)$/.test(nullClass)) {
    throw new ConjoinError('ModelError', `null-class must be a class's number or none, not "${nullClass}"`);
  }
  return {
    null_class: nullClass === 'none' ? undefined : Number(nullClass),
    labels: options.get('labels')?.split(','),
  };
}

export async function packPipeline(read: Read, classes = ''): Promise<Blob> {
  const config = await first(read, CONFIGS);
  const index = await first(read, ['model_index.json']).catch(() => undefined);
  const header = {
    version: 1,
    pipeline: index && (await parse(index)),
    unet: await parse(config),
    scheduler: await parse(await first(read, SCHEDULERS)),
    ...classesOf(classes),
  };
  const { contents } = await first(read, weightsBeside(config.path), ' (a pickle, such as a .bin, is not read)');
  const original = { dtype: 'U8', shape: [contents.size], data_offsets: [0, contents.size] };
  const table = new Blob([JSON.stringify({ __metadata__: { 'conjoin.diffusers': JSON.stringify(header) }, original })]);
  return new Blob([BigUint64Array.of(BigInt(table.size)), table, contents]);
}

/** A model file, from a pipeline's folder that was dropped on the page. */
export async function pipelineFile(folder: FileSystemDirectoryEntry): Promise<File> {
  const read = (path: string): Promise<File> =>
    new Promise((resolve, reject) => {
      folder.getFile(path, {}, (entry) => (entry as FileSystemFileEntry).file(resolve, reject), reject);
    });
  return new File([await packPipeline(read)], folder.name);
}
