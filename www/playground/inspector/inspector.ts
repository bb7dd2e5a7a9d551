// The tabs under the picture. A view computes only while it is on screen, and after the large picture is finished.
import { Visibility } from '../../widget/visibility.ts';
import { element, find, withCode } from '../dom.ts';
import { failure } from '../notice.ts';
import { finishedPicture } from '../picture/picture.ts';
import { type View, VIEWS } from '../state/state.ts';
import type { Snapshot } from '../state/snapshot.ts';
import type { Store } from '../state/store.ts';

export interface Panel {
  /** Brings its controls up to date, and gives everything that its pictures depend on, apart from the model. */
  show(snapshot: Snapshot): unknown;
  /** Called as soon as that has changed, so that no old picture stands under a new label. */
  expire?(): void;
  /** If it fails, the cause is shown in place of the whole view. */
  draw(snapshot: Snapshot, signal: AbortSignal): Promise<void>;
}

function mountPanel(store: Store, view: View, panel: Panel): void {
  const root = find('div', `${view}-panel`);
  const visibility = new Visibility(root);
  visibility.connect();
  let drawing = new AbortController();
  let drawn: string | undefined;

  const problem = element('p', { class: 'view-problem', hidden: '' });
  root.prepend(
    element('p', { class: 'view-paused' }, 'This view waits until the mistake in the text is mended.'),
    problem,
  );

  async function draw(signal: AbortSignal): Promise<void> {
    root.ariaBusy = 'true';
    panel.expire?.();
    let cause = '';
    try {
      await visibility.whenOpen(signal);
      // Another seed or setting may draw where the large picture's did not.
      await Promise.allSettled([finishedPicture(signal)]);
      signal.throwIfAborted();
      await panel.draw(store.now, signal);
    } catch (error) {
      cause = failure('There is no picture to explain', error);
    }
    if (signal.aborted) return;
    problem.hidden = cause === '';
    problem.replaceChildren(...withCode(cause));
    root.ariaBusy = 'false';
  }

  store.watch((snapshot) => {
    root.hidden = snapshot.state.view !== view;
    const wanted = root.hidden ? undefined : JSON.stringify([snapshot.state.model, panel.show(snapshot)]);
    if (wanted === drawn) return;
    drawn = wanted;
    drawing.abort();
    if (wanted === undefined) return;
    void draw((drawing = new AbortController()).signal);
  });
}

export function mountInspector(store: Store, panels: Record<View, Panel>): void {
  const tabs = VIEWS.map((view) => find('button', `${view}-tab`));
  VIEWS.forEach((view, index) => {
    const tab = find('button', `${view}-tab`);
    tab.addEventListener('click', () => store.show(view));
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
