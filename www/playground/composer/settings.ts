// The seed, the method and the sampler's settings.
import { SETTINGS } from '../../api/generated.ts';
import type { Method, Settings } from '../../api/types.ts';
import { propertyOf, readValue } from '../../widget/attributes.ts';
import { find } from '../dom.ts';
import { refuse } from '../notice.ts';
import { sampler, watchReport } from '../picture/picture.ts';
import type { OpenModel } from '../state/library.ts';
import { withSettings } from '../state/state.ts';
import type { Store } from '../state/store.ts';
import { isUncommitted } from '../undo.ts';
import { type Segments, segments } from './segments.ts';
import { followSlider } from './slider.ts';

const MEANINGS: Record<Method, string> = {
  sum: 'The paper’s rule: add up the network’s pushes, just as they are written.',
  logic: 'The same sum, but NOT and OR push only as hard as the picture needs.',
  grounded: 'A plain search first gives each object a place. Then the network draws them.',
  joint: 'The network reads all that is joined by AND at once, with no sum and no search.',
};
const USUAL_MOST_GUIDANCE = 8;

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function mountSeed(store: Store): void {
  const field = find('input', 'seed');
  field.addEventListener('change', () => {
    const seed = /^\s*\d+\s*$/.test(field.value) ? Number(field.value) : NaN;
    if (Number.isSafeInteger(seed)) {
      store.set(() => ({ seed }));
      return;
    }
    refuse('That is not a seed', new Error(`it must be a whole number from 0 to ${Number.MAX_SAFE_INTEGER}`));
    field.value = String(store.now.state.seed);
  });
  find('button', 'next-seed').addEventListener('click', () => {
    store.set(({ seed }) => ({ seed: seed < Number.MAX_SAFE_INTEGER ? seed + 1 : 0 }));
  });
  store.watchSettled(({ state }) => (field.value = String(state.seed)));
}

/** Each method that the model can sample by. */
function mountMethods(store: Store, choose: (method: Method) => void): (method: Method) => void {
  let shown: { open: OpenModel; control: Segments<Method> } | undefined;
  return (method) => {
    const { open } = store.now;
    if (shown?.open !== open) {
      const choices = open.model.info.methods.map((value) => ({ value, content: [capitalised(value)] }));
      shown = { open, control: segments({ 'aria-label': 'Method', class: 'segments' }, choices, choose) };
      find('div', 'method-choice').replaceChildren(shown.control.root);
    }
    shown.control.select(method);
    find('span', 'method-meaning').textContent = MEANINGS[method];
  };
}

export function mountSettings(store: Store): void {
  const change = (settings: Partial<Settings>, gesture?: object): void =>
    store.set((state) => ({ settings: withSettings(state.settings, settings) }), gesture);

  const showMethod = mountMethods(store, (method) => change({ method }));
  const guidance = find('input', 'guidance');
  followSlider(store, guidance, (value) => change({ guidance: value }, guidance));

  // A field's id is the widget's attribute.
  const fields = [...document.querySelectorAll<HTMLInputElement | HTMLSelectElement>('.fields :is(input, select)')].map(
    (field) => {
      const setting = propertyOf(field.id) as keyof Settings;
      field.addEventListener('change', () => {
        try {
          change({ [setting]: readValue(field.id, field.value, SETTINGS[setting]) });
        } catch (error) {
          refuse('That setting cannot be used', error);
          change({});
        }
      });
      return { field, setting };
    },
  );
  find('button', 'reset-settings').addEventListener('click', () => store.set(() => ({ settings: {} })));
  // The cause of this error is likely to be in there.
  sampler.addEventListener('error', ({ detail }) => {
    if (detail.name === 'SettingsError') find('details', 'more-settings').open = true;
  });

  function show(): void {
    const { state, open } = store.now;
    const { defaults, hash, width, height } = open.model.info;
    // These three of the model's choices depend on the expression, so they are read off the picture.
    const ran = sampler.info?.hash === hash ? sampler.report?.settings : undefined;
    const { method, guidance: usualGuidance, firstSigma } = ran ?? { ...defaults, firstSigma: defaults.sigmas[0] };
    const usual: Required<Settings> = {
      ...defaults,
      width,
      height,
      method,
      guidance: usualGuidance,
      firstSigma,
      solver: 'ancestral',
      corrector: 'none',
      particles: 4,
      bestOf: 1,
    };
    const value = <Name extends keyof Settings>(name: Name): NonNullable<Settings[Name]> =>
      state.settings[name] ?? usual[name];

    showMethod(value('method'));
    guidance.max = String(Math.max(USUAL_MOST_GUIDANCE, Number(guidance.max), Math.ceil(value('guidance'))));
    guidance.valueAsNumber = value('guidance');
    find('span', 'guidance-reading').textContent = `×${value('guidance')}`;
    for (const { field, setting } of fields) if (!isUncommitted(field)) field.value = String(value(setting));
    find('label', 'particles-field').hidden = value('corrector') !== 'feynman-kac';
  }
  store.watchSettled(show);
  watchReport(() => void store.settled().then(show));
  mountSeed(store);
}
