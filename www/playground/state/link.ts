// A state as the fragment of a URL. docs/playground.md gives the format.
import { oneOf } from '../../api/errors.ts';
import { readRequest } from '../../widget/attributes.ts';
import { FIRST_RELEASE } from './library.ts';
import { pictureAttributes, settingsIn, type State, type Variant, VARIANTS, VIEWS, withoutAbsent } from './state.ts';

const VERSION = 2;

export interface Link {
  state: State;
  /** The start of the hash of the shipped model that drew it. */
  weights?: string;
  /** Of a link that was read. */
  version?: number;
}

/** The version comes last, so that a link that was cut short has none. */
function fieldsOf({ state, weights }: Link): Record<string, string | undefined> {
  const [left, right] = state.compare ?? [];
  return { model: state.model, ...pictureAttributes(state), view: state.view, left, right, weights, v: `${VERSION}` };
}

export const toFragment = (link: Link): string => `#${new URLSearchParams(withoutAbsent(fieldsOf(link))).toString()}`;

function versionIn(fields: URLSearchParams): number {
  // A link that is copied out of a sentence often brings the punctuation after it.
  const version = fields.get('v')?.replace(/[\p{P}\p{S}\s]+$/u, '');
  if (!version) throw new Error(`it does not end in \`v=${VERSION}\`, so it may have been cut short`);
  if (/^[1-9]\d*$/.test(version) && Number(version) <= VERSION) return Number(version);
  throw new Error(`it is of version ${version}, and this page reads up to version ${VERSION}`);
}

/** Checks the form alone. Whether the model exists, and the expression parses, shows when the state is opened. */
export function fromFragment(fragment: string): Link {
  const fields = new URLSearchParams(fragment.replace(/^#/, ''));
  const version = versionIn(fields);
  const { expression, model = 'scenes', options } = readRequest({ getAttribute: (name) => fields.get(name) });
  const { seed = 0 } = options;
  if (!Number.isSafeInteger(seed)) throw new Error(`seed must be at most ${Number.MAX_SAFE_INTEGER}`);
  const side = (name: string): Variant => oneOf(name, fields.get(name) ?? '', Object.keys(VARIANTS) as Variant[]);
  const link: Link = {
    state: {
      model,
      expression,
      seed,
      settings: settingsIn(options),
      view: oneOf('view', fields.get('view') ?? 'why', VIEWS),
      compare: fields.has('left') || fields.has('right') ? [side('left'), side('right')] : undefined,
    },
    version,
    weights: version === 1 ? FIRST_RELEASE.get(model) : (fields.get('weights') ?? undefined),
  };
  const unknown = [...fields.keys()].find((name) => !Object.hasOwn(fieldsOf(link), name));
  if (unknown !== undefined) throw new Error(`\`${unknown}\` is not something that a link can set`);
  return link;
}
