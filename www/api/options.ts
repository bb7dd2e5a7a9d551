// Checks on what untyped code may pass. Whether a value is in range is for the engine to say.
import { ConjoinError, oneOf } from './errors.ts';
import { SETTINGS } from './generated.ts';

/** What `typeof` says of a good value, `whole` for a whole number, or the texts that it may be. */
export type Kind = 'whole' | 'number' | 'boolean' | 'string' | 'function' | 'object' | readonly string[];

export const BACKENDS = ['auto', 'webgpu', 'cpu'] as const;
export const PREVIEWS = ['noise', 'guess'] as const;

export const LOAD_OPTIONS = { signal: 'object', onProgress: 'function' } as const;
export const SAMPLE_OPTIONS = {
  ...SETTINGS,
  seed: 'whole',
  stepsPerFrame: 'whole',
  readouts: 'boolean',
  signal: 'object',
} as const;

const article = (noun: string): string => `${/^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`;

export function checkValue(name: string, value: unknown, kind: Kind): void {
  const type = typeof kind === 'string' ? kind.replace('whole', 'number') : 'string';
  if (typeof value !== type || value === null) {
    const given = value === undefined || value === null ? String(value) : article(typeof value);
    throw new ConjoinError('SettingsError', `${name} must be ${article(type)}, not ${given}`);
  }
  if (typeof kind !== 'string') oneOf(name, value as string, kind);
}

const bare = (name: string): string => name.toLowerCase().replace(/[-_]|s$/g, '');

/** Gives the options without those that are `undefined` or `null`, which count as absent. */
export function checkOptions<Options extends object>(options: Options, kinds: Record<string, Kind>): Options {
  checkValue('the options', options, 'object');
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  for (const [name, value] of given) {
    const kind = Object.hasOwn(kinds, name) ? kinds[name] : undefined;
    if (kind === undefined) {
      const names = Object.keys(kinds);
      const near = names.find((known) => bare(known) === bare(name));
      const advice = near === undefined ? `choose from ${names.join(', ')}` : `did you mean \`${near}\`?`;
      throw new ConjoinError('SettingsError', `there is no option \`${name}\`: ${advice}`);
    }
    checkValue(name, value, kind);
  }
  return Object.fromEntries(given) as Options;
}
