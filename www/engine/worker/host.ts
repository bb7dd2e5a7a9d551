import type * as Bindings from '../../../pkg/cpu/conjoin.js';
import { ConjoinError } from '../../api/errors.ts';
import type { Backend, MixtureInfo, Recipe } from '../../api/types.ts';
import type { Answers, EngineRequests, MixtureSpec, ModelRequests, NetworkSpec, Payload } from '../protocol.ts';
import { Pace } from './pace.ts';
import { type Screen, Session } from './session.ts';

export type Wasm = Pick<typeof Bindings, 'default' | 'Engine' | 'Model' | 'convert' | 'readRecipe' | 'sheet'>;

const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
const NO_WASM = "the page's Content Security Policy forbids WebAssembly: add `'wasm-unsafe-eval'` to `script-src`";

async function unpack(payload: Payload): Promise<Uint8Array> {
  if (payload instanceof Blob) return new Uint8Array(await payload.arrayBuffer());
  if (typeof payload !== 'string') return payload;
  const binary = atob(payload);
  const gzip = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const stream = new Blob([gzip]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** The worker's side of an engine. */
export class Host implements Answers<EngineRequests> {
  readonly #sessions = new Map<number, Session>();
  protected screen!: Screen;
  private readonly wasm: Wasm;
  private readonly backend: Backend;

  constructor(wasm: Wasm, backend: Backend) {
    this.wasm = wasm;
    this.backend = backend;
  }

  async start(wasm: Payload): Promise<void> {
    // Only a policy can refuse the empty module; browsers word that refusal in different ways.
    await WebAssembly.compile(EMPTY_MODULE).catch(() => {
      throw new ConjoinError('PolicyError', NO_WASM);
    });
    await this.wasm.default({ module_or_path: await unpack(wasm) }).catch((error: unknown) => {
      const cause = 'it is damaged, of another release, or too new for this browser';
      throw new ConjoinError('DownloadError', `the ${this.backend} module does not load: ${cause} (${String(error)})`);
    });
    const canvas = new OffscreenCanvas(1, 1);
    this.screen = { canvas, engine: await this.wasm.Engine.create(canvas) };
  }

  async open(id: number, spec: NetworkSpec | MixtureSpec): Promise<MixtureInfo> {
    const model = 'network' in spec ? await this.#load(spec) : this.wasm.Model.mixture(spec.json, spec.swirl);
    this.#sessions.set(id, new Session(model, this.screen, new Pace(await this.prepare?.(model))));
    return model.info() as MixtureInfo;
  }

  /** Readies the device for a model, and gives the milliseconds that a wait for it costs. */
  protected prepare?(model: Bindings.Model): Promise<number>;

  close(id: number): void {
    this.#sessions.get(id)?.close();
    this.#sessions.delete(id);
  }

  ask(id: number, method: keyof ModelRequests, args: unknown[]): unknown {
    const session = this.#sessions.get(id);
    if (session === undefined) throw new ConjoinError('InvalidStateError', 'this model has been disposed of');
    return (session[method] as (...args: unknown[]) => unknown)(...args);
  }

  async readRecipe(png: Payload): Promise<Recipe> {
    return this.wasm.readRecipe(await unpack(png)) as Recipe;
  }

  async convert(file: Payload, conversion: string): Promise<Uint8Array> {
    return this.wasm.convert(await unpack(file), conversion);
  }

  sheet(pixels: Uint8Array, width: number, height: number, first: Uint8Array): Uint8Array {
    return this.wasm.sheet(pixels, width, height, first);
  }

  async #load({ network, companions }: NetworkSpec): Promise<Bindings.Model> {
    const files = await Promise.all(companions.map(([, file]) => unpack(file)));
    const names = companions.map(([name]) => name);
    return this.screen.engine.loadModel(await unpack(network), names, files);
  }
}
