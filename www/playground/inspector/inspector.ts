// The tabs under the picture. A view computes only while it is on screen, and after the large picture is finished.
import type { Report } from '../../api/types.ts';
import { Visibility } from '../../widget/visibility.ts';
import { find } from '../dom.ts';
import { causeOf, notify } from '../notice.ts';
import { finishedPicture } from '../picture/picture.ts';
import { type View, VIEWS } from '../state/state.ts';
import type { Snapshot, Store } from '../state/store.ts';

export interface Panel {
  /** Brings its controls up to date, and gives everything that its pictures depend on, apart from the model. */
  show(snapshot: Snapshot): unknown;
  draw(snapshot: Snapshot, report: Report, signal: AbortSignal): Promise<void>;
}

function mountPanel(store: Store, view: View, panel: Panel): void {
  const root = find('div', `${view}-panel`);
  const visibility = new Visibility(root);
  visibility.connect();
  let drawing = new AbortController();
  let drawn: string | undefined;

  async function draw(signal: AbortSignal): Promise<void> {
    root.ariaBusy = 'true';
    await visibility.whenOpen(signal);
    const report = await finishedPicture(signal);
    await panel.draw(store.now, report, signal);
    signal.throwIfAborted();
    root.ariaBusy = 'false';
  }

  store.watch((snapshot) => {
    root.hidden = snapshot.state.view !== view;
    const wanted = root.hidden ? undefined : JSON.stringify([snapshot.state.model, panel.show(snapshot)]);
    if (wanted === drawn) return;
    drawn = wanted;
    drawing.abort();
    if (wanted === undefined) return;
    const { signal } = (drawing = new AbortController());
    draw(signal).catch((error: unknown) => {
      if (!signal.aborted) notify(`This view could not be drawn: ${causeOf(error)}`);
    });
  });
}

export function mountInspector(store: Store, panels: Record<View, Panel>): void {
  const tabs = VIEWS.map((view) => find('button', `${view}-tab`));
  VIEWS.forEach((view, index) => {
    const tab = find('button', `${view}-tab`);
    tab.addEventListener('click', () => store.set(() => ({ view })));
    tab.addEventListener('keydown', ({ key, altKey }) => {
      if (altKey || (key !== 'ArrowLeft' && key !== 'ArrowRight')) return;
      const next = tabs.at((index + (key === 'ArrowLeft' ? -1 : 1)) % tabs.length);
      next?.focus();
      next?.click();
    });
    store.watch(({ state }) => {
      tab.ariaSelected = String(state.view === view);
      tab.tabIndex = state.view === view ? 0 : -1;
    });
    mountPanel(store, view, panels[view]);
  });
}
