// Two methods or samplers on one seed.
import { SETTINGS } from '../../api/generated.ts';
import type { Report, Settings } from '../../api/types.ts';
import { describeSettings } from '../describe.ts';
import { element, find } from '../dom.ts';
import { hasLayout } from '../picture/picture.ts';
import { type Variant, VARIANTS, withSettings } from '../state/state.ts';
import type { Snapshot } from '../state/snapshot.ts';
import type { Store } from '../state/store.ts';
import type { Panel } from './inspector.ts';
import { Print } from './print.ts';

const TITLES: Record<Variant, string> = {
  sum: 'Sum method',
  logic: 'Logic method',
  grounded: 'Grounded method',
  joint: 'Joint method',
  ancestral: 'Ancestral solver',
  ddim: 'DDIM solver',
  'dpmpp-2m': 'DPM++ 2M solver',
  langevin: 'Langevin corrector',
  'feynman-kac': 'Feynman-Kac corrector',
  'best-of-4': 'Best of 4',
};

/** At first, the paper's rule beside the visitor's method or the model's. */
function variantsOf({ state, open }: Snapshot): [Variant, Variant] {
  const { method = open.model.info.defaults.method } = state.settings;
  const { method: usual } = open.model.info.defaults;
  return state.compare ?? ['sum', [method, usual].find((other) => other !== 'sum') ?? 'logic'];
}

function summary(report: Report): (Node | string)[] {
  const layout = [' A search drew this layout, and the network was given only ', element('code', {}, report.sampled)];
  return [
    `${describeSettings(report.settings)}; ${report.passes} passes of the network.`,
    ...(hasLayout(report) ? layout : []),
  ];
}

export const sidesOf = (snapshot: Snapshot): { title: string; settings: Partial<Settings> }[] =>
  variantsOf(snapshot).map((variant) => ({
    title: TITLES[variant],
    settings: withSettings(snapshot.state.settings, VARIANTS[variant]),
  }));

export function comparePanel(store: Store): Panel {
  const sides = ([0, 1] as const).map((index) => {
    const options = Object.entries(TITLES).map(([variant, title]) => new Option(title, variant));
    const choice = element('select', { 'aria-label': index === 0 ? 'Left picture' : 'Right picture' }, ...options);
    choice.addEventListener('change', () => {
      const compare: [Variant, Variant] = [...variantsOf(store.now)];
      compare[index] = choice.value as Variant;
      store.set(() => ({ compare }));
    });
    const [print, caption] = [new Print(), element('figcaption')];
    find('div', 'sides').append(element('figure', {}, choice, print.root, caption));
    return { index, choice, print, caption };
  });
  const same = find('p', 'same-picture');

  return {
    show(snapshot) {
      const variants = variantsOf(snapshot);
      const lacking: string[] = SETTINGS.method.filter((method) => !snapshot.open.model.info.methods.includes(method));
      for (const { index, choice } of sides) {
        for (const option of choice.options) option.disabled = lacking.includes(option.value);
        choice.value = variants[index];
      }
      const { expression, settings, seed } = snapshot.state;
      return [expression, settings, seed, variants];
    },
    expire() {
      same.hidden = true;
      for (const { print, caption } of sides) {
        print.clear();
        caption.replaceChildren();
      }
    },
    async draw(snapshot, signal) {
      const pictures = [];
      for (const { index, print, caption } of sides) {
        const report = await print.draw(snapshot, { ...sidesOf(snapshot)[index]?.settings, signal });
        if (!report) continue;
        caption.replaceChildren(...summary(report));
        pictures.push(print.canvas.toDataURL());
      }
      same.hidden = pictures.length < 2 || pictures[0] !== pictures[1];
    },
  };
}
