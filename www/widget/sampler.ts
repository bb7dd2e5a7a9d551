import { ConjoinError } from '../api/errors.ts';
import { loadModel, type Model } from '../api/model.ts';
import type { PictureSampling } from '../api/sampling.ts';
import type * as Api from '../api/types.ts';
import { requireSupport } from '../engine/support.ts';
import {
  type AttributeProperties,
  ATTRIBUTES,
  mirrorAttributes,
  type PictureRequest,
  PRESENTATIONAL,
  propertyOf,
  readRequest,
} from './attributes.ts';
import { ElementBase } from './dom.ts';
import { View } from './view.ts';
import { Visibility } from './visibility.ts';

export type SamplerState = 'idle' | 'loading' | 'sampling' | 'done' | 'error';

/** A frame's `image` is closed once the listeners have run. */
export type SamplerProgress = ({ state: 'loading' } & Api.LoadProgress) | ({ state: 'sampling' } & Api.PictureFrame);

export interface SamplerEvents {
  progress: CustomEvent<SamplerProgress>;
  done: CustomEvent<Api.Report>;
  error: CustomEvent<Error>;
}

type EventMap = SamplerEvents & Omit<HTMLElementEventMap, keyof SamplerEvents>;

const Mirrored = ElementBase as new () => HTMLElement & AttributeProperties;

/** `<conjoin-sampler>`: a picture that follows its attributes. */
export class ConjoinSampler extends Mirrored {
  static readonly observedAttributes = Object.keys(ATTRIBUTES);

  declare addEventListener: (<Type extends keyof EventMap>(
    type: Type,
    listener: (event: EventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ) => void) &
    HTMLElement['addEventListener'];

  readonly #view = new View(this, () => this.#restart());
  readonly #visibility = new Visibility(this, () => this.loading === 'eager' || this.#askers > 0);
  /** Calls that wait for the finished picture, seen or not. */
  #askers = 0;
  #isLive = false;
  #modelFile?: Blob | ArrayBuffer | Uint8Array;
  #loaded?: { source: Api.ModelSource | undefined; options: string; model: Model };
  #sampling?: PictureSampling;
  #report?: Api.Report;
  #error?: Error;
  /** The newest change, and the end of the work on it. */
  #change = new AbortController();
  #work = Promise.resolve();

  get state(): SamplerState {
    return (this.getAttribute('state') ?? 'idle') as SamplerState;
  }

  /** A model file's contents. While set, it takes the place of `model`. */
  get modelFile(): Blob | ArrayBuffer | Uint8Array | undefined {
    return this.#modelFile;
  }

  set modelFile(contents: Blob | ArrayBuffer | Uint8Array | undefined) {
    if (contents === this.#modelFile) return;
    this.#modelFile = contents;
    this.#restart();
  }

  /** About the loaded model. */
  get info(): Api.ModelInfo | undefined {
    return this.#loaded?.model.info;
  }

  /** About the picture on the canvas. */
  get report(): Api.Report | undefined {
    return this.#report;
  }

  /** The cause, while `state` is `error`. */
  get error(): Error | undefined {
    return this.#error;
  }

  /** The picture of the newest attributes, as a PNG that carries its recipe. */
  toBlob(): Promise<Blob> {
    return this.#whenDone((sampling) => sampling.png());
  }

  /** The model's estimate for each of the report's concepts on the finished picture: above 0 if it holds. */
  lifts(): Promise<number[]> {
    return this.#whenDone((sampling) => sampling.lifts());
  }

  /** The model's own verdict on each concept of the expression, or of the report. */
  verdicts(of?: 'typed' | 'sampled'): Promise<Api.Verdict[]> {
    return this.#whenDone((sampling) => sampling.verdicts(of));
  }

  /** Where the model looked for each word, if it reads words. */
  attention(): Promise<Api.WordMap[]> {
    return this.#whenDone((sampling) => sampling.attention());
  }

  connectedCallback(): void {
    // A property that was set before this class was defined hides the class's own.
    for (const name of [...ConjoinSampler.observedAttributes.map(propertyOf), 'modelFile']) {
      if (!Object.hasOwn(this, name)) continue;
      const value: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#isLive = true;
    this.#visibility.connect();
    this.#restart();
  }

  disconnectedCallback(): void {
    this.#isLive = false;
    this.#visibility.disconnect();
    this.#change.abort();
    this.#unload();
    this.#enter('idle');
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (before === now) return;
    this.#view.showAttributes();
    this.#visibility.recheck();
    if (!PRESENTATIONAL.includes(name)) this.#restart();
  }

  #restart(): void {
    if (!this.#isLive) return;
    this.#change.abort();
    const { signal } = (this.#change = new AbortController());
    this.#enter(!this.#visibility.isOpen ? 'idle' : this.#loaded ? 'sampling' : 'loading');
    // The frame in flight may land first: otherwise a drag that outruns the engine would show nothing at all.
    this.#work = this.#work.then(() => this.#follow(signal));
  }

  async #follow(signal: AbortSignal): Promise<void> {
    try {
      requireSupport();
      await this.#visibility.whenOpen(signal);
      signal.throwIfAborted();
      const request = readRequest(this);
      const report = await this.#sample(await this.#load(request, signal), request, signal);
      signal.throwIfAborted();
      this.#enter('done');
      this.#emit('done', report);
    } catch (error) {
      if (signal.aborted) return;
      this.#enter('error', error as Error);
      this.#emit('error', error as Error);
    }
  }

  async #load({ model: name, backend, with: others }: PictureRequest, signal: AbortSignal): Promise<Model> {
    const [source, options] = [this.#modelFile ?? name, JSON.stringify([backend, others])];
    if (this.#loaded?.options === options && this.#loaded.source === source) return this.#loaded.model;
    this.#unload();
    this.#enter('loading');
    const onProgress = (progress: Api.LoadProgress): void => {
      this.#view.showProgress('Loading', progress.loaded, progress.total);
      this.#emit('progress', { state: 'loading', ...progress });
    };
    const model = await loadModel(source, { backend, with: others, signal, onProgress });
    this.#loaded = { source, options, model };
    this.#view.showModel(model);
    if (!this.#isLive) this.#unload();
    return model;
  }

  async #sample(model: Model, { expression, options }: PictureRequest, signal: AbortSignal): Promise<Api.Report> {
    await this.#visibility.whenOpen(signal);
    this.#enter('sampling');
    this.#view.expect(options.width ?? model.info.width, options.height ?? model.info.height);
    // On the same seed the guess stays close to the last picture, where noise would flash.
    const preview = options.preview ?? (this.#report?.seed === options.seed ? 'guess' : 'noise');
    const isStill = matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.#sampling?.dispose();
    this.#sampling = model.sample(expression, { ...options, preview });
    for await (const frame of this.#sampling) {
      const isLast = frame.step === frame.steps;
      if (isLast || !isStill) {
        this.#view.draw(frame);
        this.#report = frame.report;
      }
      if (!signal.aborted) {
        this.#view.showProgress('Sampling', frame.step, frame.steps);
        this.#emit('progress', { state: 'sampling', ...frame });
      }
      frame.image.close();
      if (isLast) return frame.report;
      await this.#visibility.whenOpen(signal);
    }
    throw new ConjoinError('InvalidStateError', 'the sampling ended before its last step');
  }

  async #whenDone<Answer>(ask: (sampling: PictureSampling) => Promise<Answer>): Promise<Answer> {
    this.#askers++;
    this.#visibility.recheck();
    try {
      for (;;) {
        const work = this.#work;
        await work;
        if (work !== this.#work) continue;
        if (this.#error) throw this.#error;
        if (!this.#sampling) throw new ConjoinError('InvalidStateError', 'the widget is not in a page');
        try {
          return await ask(this.#sampling);
        } catch (error) {
          if (work === this.#work) throw error;
        }
      }
    } finally {
      this.#askers--;
    }
  }

  #unload(): void {
    this.#loaded?.model.dispose();
    this.#loaded = this.#sampling = undefined;
    this.#view.showModel(undefined);
  }

  #enter(state: SamplerState, error?: Error): void {
    this.#error = error;
    this.#view.showError(error);
    if (state === 'loading') this.#view.showProgress('Loading', 0, 0);
    else if (state === 'sampling') this.#view.showProgress('Sampling', 0, 1);
    else this.#view.hideProgress();
    if (this.getAttribute('state') !== state) this.setAttribute('state', state);
  }

  /** As with a media element's events, none bubbles: an `error` that did would look like an uncaught one. */
  #emit<Type extends keyof SamplerEvents>(type: Type, detail: SamplerEvents[Type]['detail']): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

// Not in a static block, which a Safari that is too old to draw could not even read.
mirrorAttributes(ConjoinSampler.prototype);
