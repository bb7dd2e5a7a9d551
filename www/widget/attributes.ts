import { ConjoinError, oneOf } from '../api/errors.ts';
import type { BackendChoice, PictureOptions } from '../api/types.ts';

/** Every attribute that the author sets, with the type of the property that mirrors it. */
export const ATTRIBUTES = {
  expression: 'string',
  seed: 'number',
  model: 'string',
  backend: 'string',
  steps: 'number',
  guidance: 'number',
  method: 'string',
  solver: 'string',
  corrector: 'string',
  particles: 'number',
  'best-of': 'number',
  readouts: 'boolean',
  preview: 'string',
  controls: 'boolean',
  poster: 'string',
  alt: 'string',
  loading: 'string',
} as const;

export type AttributeName = keyof typeof ATTRIBUTES;

/** Changing one of these leaves the picture as it is. */
export const PRESENTATIONAL: readonly string[] = ['controls', 'poster', 'alt', 'loading'];

export interface PictureRequest {
  expression: string;
  model: string | undefined;
  backend: BackendChoice;
  options: PictureOptions;
}

/** Turns attributes into values. Whether a value is in range is for the engine to say. A blank one counts as absent. */
export function readRequest(source: Pick<Element, 'getAttribute'>): PictureRequest {
  const text = (name: AttributeName): string | undefined => {
    const value = source.getAttribute(name)?.trim();
    return value === '' ? undefined : value;
  };
  const number = (name: AttributeName, pattern = /^\d+$/, kind = 'a whole number'): number | undefined => {
    const value = text(name);
    if (value === undefined) return undefined;
    if (!pattern.test(value)) throw new ConjoinError('SettingsError', `${name} must be ${kind}, not "${value}"`);
    return Number(value);
  };
  const choice = <Choice extends string>(name: AttributeName, ...choices: Choice[]): Choice | undefined => {
    const value = text(name);
    return value === undefined ? undefined : oneOf(name, value.toLowerCase(), choices);
  };
  return {
    expression: source.getAttribute('expression') ?? '',
    model: text('model'),
    backend: choice('backend', 'auto', 'webgpu', 'cpu') ?? 'auto',
    options: {
      seed: number('seed') ?? 0,
      steps: number('steps'),
      guidance: number('guidance', /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i, 'a number'),
      method: choice('method', 'sum', 'grounded'),
      solver: choice('solver', 'ancestral', 'ddim', 'dpmpp-2m'),
      corrector: choice('corrector', 'none', 'langevin', 'feynman-kac'),
      particles: number('particles'),
      bestOf: number('best-of'),
      readouts: source.getAttribute('readouts') !== null,
      preview: choice('preview', 'noise', 'guess'),
    },
  };
}

export const propertyOf = (attribute: string): string =>
  attribute.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** Gives each attribute a property. An absent attribute reads as `undefined`, and setting that removes it. */
export function mirrorAttributes(prototype: HTMLElement): void {
  for (const [name, type] of Object.entries(ATTRIBUTES)) {
    Object.defineProperty(prototype, propertyOf(name), {
      get(this: HTMLElement) {
        const value = this.getAttribute(name) ?? undefined;
        if (type === 'boolean') return value !== undefined;
        return type === 'number' && value !== undefined ? Number(value) : value;
      },
      set(this: HTMLElement, value?: string | number | boolean | null) {
        if (type === 'boolean') this.toggleAttribute(name, Boolean(value));
        else if (value === undefined || value === null) this.removeAttribute(name);
        else this.setAttribute(name, String(value));
      },
    });
  }
}
