// Packs the folder of a diffusers pipeline, or of a LoRA, as one file, as `src/cli/pipeline.rs` does. The wasm module checks it.
import { ConjoinError } from '../api/errors.ts';

/** Where each file is looked for: first as diffusers saves a pipeline now, and then as it once did. */
const CONFIGS = ['unet/config.json', 'config.json'];
const SCHEDULERS = ['scheduler/scheduler_config.json', 'scheduler_config.json'];
const weightsBeside = (config: string): string[] =>
  ['', '.fp16', '.bf16'].map((kind) => config.replace('config.json', `diffusion_pytorch_model${kind}.safetensors`));

const NO_PICKLE = ' (a pickle, such as a .bin, is not read)';
const PEFT_WEIGHTS = 'adapter_model.safetensors';

/** Every place where the weights may be. */
export const WEIGHTS = [...CONFIGS.flatMap(weightsBeside), PEFT_WEIGHTS];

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
  const message = `${paths[0] === PEFT_WEIGHTS ? 'an adapter' : 'a diffusers pipeline'} needs ${paths[0] ?? ''}${advice}: ${causes[0] ?? ''}`;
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

function pack(kind: string, header: object, weights: Blob): Blob {
  const original = { dtype: 'U8', shape: [weights.size], data_offsets: [0, weights.size] };
  const metadata = { [`conjoin.${kind}`]: JSON.stringify({ version: 1, ...header }) };
  const table = new Blob([JSON.stringify({ __metadata__: metadata, original })]);
  return new Blob([BigUint64Array.of(BigInt(table.size)), table, weights]);
}

async function packPipeline(read: Read, classes: string): Promise<Blob> {
  const config = await first(read, CONFIGS);
  const index = await first(read, ['model_index.json']).catch(() => undefined);
  const header = {
    pipeline: index && (await parse(index)),
    unet: await parse(config),
    scheduler: await parse(await first(read, SCHEDULERS)),
    ...classesOf(classes),
  };
  const { contents } = await first(read, weightsBeside(config.path), NO_PICKLE);
  return pack('diffusers', header, contents);
}

export async function packFolder(read: Read, classes = ''): Promise<Blob> {
  try {
    return await packPipeline(read, classes);
  } catch (error) {
    const config = error instanceof NoPipeline && (await first(read, ['adapter_config.json']).catch(() => undefined));
    if (!config) throw error;
    return pack('peft', { config: await parse(config) }, (await first(read, [PEFT_WEIGHTS], NO_PICKLE)).contents);
  }
}

/** A model file, from a pipeline's folder that was dropped on the page. */
export async function pipelineFile(folder: FileSystemDirectoryEntry): Promise<File> {
  const read = (path: string): Promise<File> =>
    new Promise((resolve, reject) => {
      folder.getFile(path, {}, (entry) => (entry as FileSystemFileEntry).file(resolve, reject), reject);
    });
  return new File([await packFolder(read)], folder.name);
}
