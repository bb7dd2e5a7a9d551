import type * as Bindings from '../../../pkg/cpu/conjoin.js';
import { ConjoinError } from '../../api/errors.ts';
import type { Backend, MixtureInfo, Recipe } from '../../api/types.ts';
import type { Answers, EngineRequests, MixtureSpec, ModelRequests, Payload } from '../protocol.ts';
import { Pace } from './pace.ts';
import { Pipelines } from './pipelines.ts';
import { type Screen, Session } from './session.ts';

export type Wasm = Pick<typeof Bindings, 'default' | 'Engine' | 'Model' | 'readRecipe'>;

/** What the WebGPU module's engine has besides. */
interface GpuEngine extends Bindings.Engine {
  device(): GPUDevice;
  shaders(model: Bindings.Model): Promise<string[]>;
}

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
  /** Hashes of the models whose known answer this device has reproduced. */
  readonly #verified = new Set<string>();
  #screen!: Screen;
  #pipelines?: Pipelines;
  #latency = 0;

  constructor(
    private readonly wasm: Wasm,
    private readonly backend: Backend,
  ) {}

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
    this.#screen = { canvas, engine: await this.wasm.Engine.create(canvas) };
  }

  async open(id: number, spec: { network: Payload } | MixtureSpec): Promise<MixtureInfo> {
    const { engine } = this.#screen;
    const model =
      'network' in spec ? engine.loadModel(await unpack(spec.network)) : this.wasm.Model.mixture(spec.json, spec.swirl);
    const info = model.info() as MixtureInfo;
    if (this.backend === 'webgpu' && !this.#verified.has(info.hash)) {
      const gpu = engine as GpuEngine;
      await (this.#pipelines ??= new Pipelines(gpu.device())).compile(await gpu.shaders(model));
      await model.verify();
      this.#verified.add(info.hash);
      const began = performance.now();
      await engine.settle();
      this.#latency = performance.now() - began;
    }
    this.#sessions.set(id, new Session(model, this.#screen, new Pace(this.#latency)));
    return info;
  }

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
}
