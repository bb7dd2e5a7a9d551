export const ERROR_NAMES = [
  'ExpressionError',
  'SettingsError',
  'ModelError',
  'RecipeError',
  'DownloadError',
  'PolicyError',
  'DeviceError',
  'NotSupportedError',
  'InvalidStateError',
] as const;

export interface Fault {
  name: (typeof ERROR_NAMES)[number];
  message: string;
  span?: { start: number; end: number };
  suggestion?: string;
}

/** Its `name` says what kind of thing was wrong, and its `message` is fit to show to a user. */
export class ConjoinError extends Error implements Fault {
  override readonly name: Fault['name'];
  /** The part of an expression's text that is wrong. */
  readonly span?: { start: number; end: number };
  /** What to put in place of `span`, where there is a likely fix. */
  readonly suggestion?: string;

  constructor(name: Fault['name'], message: string, { span, suggestion }: Pick<Fault, 'span' | 'suggestion'> = {}) {
    super(message);
    this.name = name;
    this.span = span;
    this.suggestion = suggestion;
  }
}

/** Returns `value`, which may come from untyped code, if it is one of `choices`. */
export function oneOf<Choice extends string>(setting: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === value);
  if (choice !== undefined) return choice;
  throw new ConjoinError('SettingsError', `${setting} must be one of ${choices.join(', ')}, not "${value}"`);
}
