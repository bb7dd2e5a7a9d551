// The seed, the method and the sampler's settings.
import type { Method, Settings } from '../../api/types.ts';
import { readRequest } from '../../widget/attributes.ts';
import { find } from '../dom.ts';
import { refuse } from '../notice.ts';
import { sampler, watchReport } from '../picture/picture.ts';
import { shortest, withSettings } from '../state/state.ts';
import type { Store } from '../state/store.ts';
import { segments } from './segments.ts';
import { followSlider } from './slider.ts';

const METHODS: Record<Method, { title: string; meaning: string }> = {
  sum: { title: 'Sum', meaning: 'The paper’s rule: add up the network’s pushes, just as they are written.' },
  grounded: {
    title: 'Grounded',
    meaning: 'A plain search first gives each object a place. Then the pushes are added.',
  },
};
const USUAL_MOST_GUIDANCE = 8;

/** The setting that each field under "More settings" holds. A field's id is the widget's attribute. */
const FIELDS = {
  steps: 'steps',
  solver: 'solver',
  corrector: 'corrector',
  particles: 'particles',
  'best-of': 'bestOf',
} as const;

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

export function mountSettings(store: Store): void {
  const change = (settings: Partial<Settings>, gesture?: object): void =>
    store.set((state) => ({ settings: withSettings(state.settings, settings) }), gesture);

  const choices = Object.entries(METHODS).map(([value, { title }]) => ({ value: value as Method, content: [title] }));
  const methods = segments({ 'aria-label': 'Method', class: 'segments' }, choices, (method) => change({ method }));
  find('div', 'method-choice').append(methods.root);
  const guidance = find('input', 'guidance');
  followSlider(store, guidance, (value) => change({ guidance: value }, guidance));
  const showGuidance = (): void => {
    const { state, open } = store.now;
    // The model's choice depends on the expression and the method, so it is read off the picture.
    const value = state.settings.guidance ?? (sampler.report?.settings ?? open.model.info.defaults).guidance;
    guidance.max = String(Math.max(USUAL_MOST_GUIDANCE, Number(guidance.max), Math.ceil(value)));
    guidance.valueAsNumber = value;
    find('span', 'guidance-reading').textContent = `×${shortest(value)}`;
  };
  store.watchSettled(showGuidance);
  watchReport(showGuidance);

  const fields = Object.entries(FIELDS).map(([id, setting]) => {
    const field = setting === 'solver' || setting === 'corrector' ? find('select', id) : find('input', id);
    field.addEventListener('change', () => {
      try {
        const { options } = readRequest({ getAttribute: (name) => (name === id ? field.value : null) });
        change({ [setting]: options[setting] });
      } catch (error) {
        refuse('That setting cannot be used', error);
        change({});
      }
    });
    return { field, setting };
  });
  find('button', 'reset-settings').addEventListener('click', () => store.set(() => ({ settings: {} })));
  // The cause of this error is likely to be in there.
  sampler.addEventListener('error', ({ detail }) => {
    if (detail.name === 'SettingsError') find('details', 'more-settings').open = true;
  });

  store.watchSettled(({ state, open }) => {
    const { defaults, vocabulary } = open.model.info;
    const usual: Settings = { ...defaults, solver: 'ancestral', corrector: 'none', particles: 4, bestOf: 1 };
    const value = <Name extends keyof Settings>(name: Name): Settings[Name] => state.settings[name] ?? usual[name];
    // Grounding leaves every expression of labels as it is.
    find('div', 'method-row').hidden = vocabulary.kind === 'labels';
    methods.select(value('method'));
    find('span', 'method-meaning').textContent = METHODS[value('method')].meaning;
    for (const { field, setting } of fields) field.value = String(value(setting));
    find('label', 'particles-field').hidden = value('corrector') !== 'feynman-kac';
  });
  mountSeed(store);
}
