// Two methods or samplers on one seed.
import type { Report } from '../../api/types.ts';
import { element, find } from '../dom.ts';
import { hasLayout } from '../picture/picture.ts';
import { type Variant, VARIANTS, withSettings } from '../state/state.ts';
import type { Snapshot, Store } from '../state/store.ts';
import type { Panel } from './inspector.ts';
import { Print } from './print.ts';

const TITLES: Record<Variant, string> = {
  sum: 'Sum method',
  grounded: 'Grounded method',
  ancestral: 'Ancestral solver',
  ddim: 'DDIM solver',
  'dpmpp-2m': 'DPM++ 2M solver',
  langevin: 'Langevin corrector',
  'feynman-kac': 'Feynman-Kac corrector',
  'best-of-4': 'Best of 4',
};

/** The methods do not differ on labels. */
const variantsOf = ({ state, open }: Snapshot): [Variant, Variant] =>
  state.compare ?? (open.model.info.vocabulary.kind === 'scenes' ? ['sum', 'grounded'] : ['ancestral', 'ddim']);

function summary(report: Report): (Node | string)[] {
  const { method, solver } = report.settings;
  const layout = [' A search drew this layout, and the network was given only ', element('code', {}, report.sampled)];
  return [
    `The ${method} method and the ${solver} solver, in ${report.passes} passes of the network.`,
    ...(hasLayout(report) ? layout : []),
  ];
}

const workOf = ({ sampled, settings }: Report): string => JSON.stringify([sampled, { ...settings, method: null }]);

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
      for (const { index, choice } of sides) choice.value = variants[index];
      const { expression, settings, seed } = snapshot.state;
      return [expression, settings, seed, variants];
    },
    async draw(snapshot, _, signal) {
      const { settings, seed } = snapshot.state;
      const work = [];
      same.hidden = true;
      for (const { print, caption } of sides) {
        print.expire();
        caption.replaceChildren();
      }
      for (const { index, print, caption } of sides) {
        const varied = withSettings(settings, VARIANTS[variantsOf(snapshot)[index]]);
        const report = await print.draw(snapshot, { ...varied, seed, signal });
        if (!report) continue;
        caption.replaceChildren(...summary(report));
        work.push(workOf(report));
      }
      same.hidden = work.length < 2 || work[0] !== work[1];
    },
  };
}
