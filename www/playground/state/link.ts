// A state as the fragment of a URL. docs/playground.md gives the format.
import { oneOf } from '../../api/errors.ts';
import { readRequest } from '../../widget/attributes.ts';
import { pictureAttributes, type State, type Variant, VARIANTS, VIEWS, withoutAbsent } from './state.ts';

const VERSION = '1';

/** The version comes last, so that a link that was cut short has none. */
function fieldsOf(state: State): Record<string, string | undefined> {
  const [left, right] = state.compare ?? [];
  return { model: state.model, ...pictureAttributes(state), view: state.view, left, right, v: VERSION };
}

export const toFragment = (state: State): string =>
  `#${new URLSearchParams(withoutAbsent(fieldsOf(state))).toString()}`;

/** Checks the form alone. Whether the model exists, and the expression parses, shows when the state is opened. */
export function fromFragment(fragment: string): State {
  const fields = new URLSearchParams(fragment.replace(/^#/, ''));
  const version = fields.get('v');
  if (!version) throw new Error(`it does not end in \`v=${VERSION}\`, so it may have been cut short`);
  if (version !== VERSION) throw new Error(`it is of version ${version}, and this page reads version ${VERSION}`);

  const { expression, model = 'scenes', options } = readRequest({ getAttribute: (name) => fields.get(name) });
  const { seed = 0, method, guidance, steps, solver, corrector, particles, bestOf } = options;
  if (!Number.isSafeInteger(seed)) throw new Error(`seed must be at most ${Number.MAX_SAFE_INTEGER}`);
  const side = (name: string): Variant => oneOf(name, fields.get(name) ?? '', Object.keys(VARIANTS) as Variant[]);
  const state: State = {
    model,
    expression,
    seed,
    settings: { method, guidance, steps, solver, corrector, particles, bestOf },
    view: oneOf('view', fields.get('view') ?? 'why', VIEWS),
    compare: fields.has('left') || fields.has('right') ? [side('left'), side('right')] : undefined,
  };
  const unknown = [...fields.keys()].find((name) => !Object.hasOwn(fieldsOf(state), name));
  if (unknown !== undefined) throw new Error(`\`${unknown}\` is not something that a link can set`);
  return state;
}
