// A grid of consecutive seeds.
import { button, element, find } from '../dom.ts';
import type { Store } from '../state/store.ts';
import type { Panel } from './inspector.ts';
import { Print } from './print.ts';

const COUNT = 12;

/** The grid holds still while the visitor picks among its seeds. */
const firstOf = (seed: number): number => seed - (seed % COUNT);

export function seedsPanel(store: Store): Panel {
  const turnTo = (offset: number) => (): void =>
    store.set(({ seed }) => ({ seed: Math.min(Number.MAX_SAFE_INTEGER, Math.max(0, firstOf(seed) + offset)) }));
  const cells = Array.from({ length: COUNT }, (_, index) => {
    const [print, label] = [new Print(), element('span')];
    return { print, label, root: button({}, turnTo(index), print.root, label) };
  });
  find('div', 'seed-grid').append(...cells.map(({ root }) => root));
  const earlier = find('button', 'earlier-seeds');
  earlier.addEventListener('click', turnTo(-COUNT));
  find('button', 'later-seeds').addEventListener('click', turnTo(COUNT));

  return {
    show({ state: { expression, settings, seed } }) {
      const first = firstOf(seed);
      earlier.disabled = first === 0;
      cells.forEach(({ label, root }, index) => {
        label.textContent = `Seed ${first + index}`;
        root.ariaPressed = String(first + index === seed);
      });
      return [expression, settings, first];
    },
    async draw(snapshot, _, signal) {
      const { settings, seed } = snapshot.state;
      for (const { print } of cells) print.expire();
      for (const [index, { print }] of cells.entries()) {
        await print.draw(snapshot, { ...settings, seed: firstOf(seed) + index, signal });
      }
    },
  };
}
