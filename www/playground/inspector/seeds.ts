// A grid of consecutive seeds.
import { button, element, find } from '../dom.ts';
import type { Store } from '../state/store.ts';
import type { Panel } from './inspector.ts';
import { inLanes, Print } from './print.ts';

const COUNT = 12;

/** The grid holds still while the visitor picks among its seeds. */
const firstOf = (seed: number): number => seed - (seed % COUNT);
const LAST_FIRST = firstOf(Number.MAX_SAFE_INTEGER);

export function seedsPanel(store: Store): Panel & { seeds(): number[] } {
  /** Turning the page leaves the chosen seed as it is. Choosing another seed turns to its page. */
  let turned: { from: number; first: number } | undefined;
  const first = (): number => {
    const { seed } = store.now.state;
    if (turned?.from !== seed) turned = undefined;
    return turned?.first ?? firstOf(seed);
  };
  const seeds = (): number[] => Array.from({ length: COUNT }, (_, at) => first() + at).filter(Number.isSafeInteger);

  const cells = Array.from({ length: COUNT }, (_, index) => {
    const [print, label] = [new Print(), element('span')];
    return { print, label, root: button({}, () => store.set(() => ({ seed: first() + index })), print.root, label) };
  });
  find('div', 'seed-grid').append(...cells.map(({ root }) => root));
  const [earlier, later] = [find('button', 'earlier-seeds'), find('button', 'later-seeds')];
  const turnBy = (offset: number) => (): void => {
    turned = { first: first() + offset, from: store.now.state.seed };
    store.show('seeds');
  };
  earlier.addEventListener('click', turnBy(-COUNT));
  later.addEventListener('click', turnBy(COUNT));

  return {
    seeds,
    show({ state: { expression, settings, seed } }) {
      earlier.disabled = first() === 0;
      later.disabled = first() === LAST_FIRST;
      cells.forEach(({ label, root }, index) => {
        root.hidden = index >= seeds().length;
        label.textContent = `Seed ${first() + index}`;
        root.ariaPressed = String(first() + index === seed);
      });
      return [expression, settings, first()];
    },
    expire() {
      for (const { print } of cells) print.clear();
    },
    async draw(snapshot, signal) {
      await inLanes(snapshot.open.model.parallel, seeds(), async (seed, index) =>
        cells[index]?.print.draw(snapshot, { seed, signal }),
      );
    },
  };
}
