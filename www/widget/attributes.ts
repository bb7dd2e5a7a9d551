import { ConjoinError, oneOf } from '../api/errors.ts';
import { SETTINGS } from '../api/generated.ts';
import { BACKENDS, type Kind, PREVIEWS } from '../api/options.ts';
import type { BackendChoice, PictureOptions } from '../api/types.ts';

export const propertyOf = (attribute: string): string =>
  attribute.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

export const attributeOf = (property: string): string =>
  property.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** The options of a sampling that are attributes too. */
const OPTIONS = { seed: 'whole', ...SETTINGS, readouts: 'boolean', preview: PREVIEWS } as const;

/** Every attribute that the author sets, with the kind of the property that mirrors it. */
export const ATTRIBUTES: Record<string, Kind> = {
  expression: 'string',
  model: 'string',
  with: 'string',
  backend: BACKENDS,
  ...Object.fromEntries(Object.entries(OPTIONS).map(([name, kind]) => [attributeOf(name), kind])),
  controls: 'boolean',
  poster: 'string',
  alt: 'string',
  loading: 'string',
};

/** The properties that mirror them. */
export interface AttributeProperties extends Pick<PictureOptions, Exclude<keyof typeof OPTIONS, 'readouts'>> {
  expression: string | undefined;
  model: string | undefined;
  with: string | undefined;
  backend: BackendChoice | undefined;
  readouts: boolean;
  controls: boolean;
  poster: string | undefined;
  alt: string | undefined;
  loading: 'lazy' | 'eager' | undefined;
}

/** Changing one of these leaves the picture as it is. */
export const PRESENTATIONAL: readonly string[] = ['controls', 'poster', 'alt', 'loading'];

const NUMBERS = {
  whole: { pattern: /^\d+$/, noun: 'a whole number' },
  number: { pattern: /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i, noun: 'a number' },
};

export interface PictureRequest {
  expression: string;
  model: string | undefined;
  with: Record<string, string>;
  backend: BackendChoice;
  options: PictureOptions;
}

/** Whether a value is in range is for the engine to say. A blank one counts as absent. */
export function readValue(name: string, attribute: string | null, kind: Kind): unknown {
  const text = attribute?.trim();
  if (kind === 'boolean') return text !== undefined;
  if (!text) return undefined;
  if (typeof kind !== 'string') return oneOf(name, text.toLowerCase(), kind);
  if (kind !== 'whole' && kind !== 'number') return text;
  if (NUMBERS[kind].pattern.test(text)) return Number(text);
  throw new ConjoinError('SettingsError', `${name} must be ${NUMBERS[kind].noun}, not "${text}"`);
}

/** From entries such as `ink=./ink.safetensors`. With no name, a file has its own. */
export function companionsIn(entries: string[]): Record<string, string> {
  const pairs = entries.map((entry): [string, string] => {
    const [, name, source = entry] = /^([^/\\?#=]+)=(.*)$/s.exec(entry) ?? [];
    return [name ?? /([^/\\]*?)(\.\w+)?[/\\]?([?#].*)?$/.exec(source)?.[1] ?? source, source];
  });
  const twin = pairs.find(([name], index) => pairs.findIndex(([other]) => other === name) < index);
  if (twin) throw new ConjoinError('SettingsError', `two files are named @${twin[0]}`);
  return Object.fromEntries(pairs);
}

/** Turns attributes into values. */
export function readRequest(source: Pick<Element, 'getAttribute'>): PictureRequest {
  const read = (name: string, kind: Kind): unknown => readValue(name, source.getAttribute(name), kind);
  const options: PictureOptions = Object.fromEntries(
    Object.entries(OPTIONS).map(([name, kind]) => [name, read(attributeOf(name), kind)]),
  );
  return {
    expression: source.getAttribute('expression') ?? '',
    model: read('model', 'string') as string | undefined,
    with: companionsIn(
      source
        .getAttribute('with')
        ?.split(/[,;]?\s+/)
        .filter(Boolean) ?? [],
    ),
    backend: (read('backend', BACKENDS) ?? 'auto') as BackendChoice,
    options: { ...options, seed: options.seed ?? 0 },
  };
}

/** Gives each attribute a property. An absent attribute reads as `undefined`, and setting that removes it. */
export function mirrorAttributes(prototype: HTMLElement): void {
  for (const [name, kind] of Object.entries(ATTRIBUTES)) {
    Object.defineProperty(prototype, propertyOf(name), {
      get(this: HTMLElement) {
        const value = this.getAttribute(name) ?? undefined;
        if (kind === 'boolean') return value !== undefined;
        return (kind === 'whole' || kind === 'number') && value !== undefined ? Number(value) : value;
      },
      set(this: HTMLElement, value?: string | number | boolean | null) {
        if (kind === 'boolean') this.toggleAttribute(name, Boolean(value));
        else if (value === undefined || value === null) this.removeAttribute(name);
        else this.setAttribute(name, String(value));
      },
    });
  }
}
