import { button, element, find, refill, withCode } from '../dom.ts';
import { refuse } from '../notice.ts';
import type { OpenModel } from '../state/library.ts';
import type { Snapshot } from '../state/snapshot.ts';
import type { Store } from '../state/store.ts';
import { type Example, isFailure } from './example.ts';
import { examplesFor, stateOf } from './index.ts';

const OWN_WORK = 'This one is yours. Undo takes back any change, and the address bar holds a link to it.';

/** A caption invites the visitor to drag things, move weights and change methods, so it must outlast those changes. */
function shownAmong(examples: Example[], { state }: Snapshot): Example | undefined {
  const outline = (expression: string): string => expression.replace(/ :\S*\d|[\d.]+/g, '');
  const alike = examples.filter(({ expression }) => outline(expression) === outline(state.expression));
  return alike.find(({ settings }) => settings?.method === state.settings.method) ?? alike[0];
}

export function mountExamples(store: Store): void {
  const row = find('div', 'examples');
  const caption = find('p', 'caption');
  let shownFor: OpenModel | undefined;
  let chips: { example: Example; chip: HTMLButtonElement }[] = [];

  const choose = (example: Example): void => {
    store
      .open(stateOf(store.now.state.model, example, store.now.state.view))
      .catch((error: unknown) => refuse('This example does not suit the model', error));
  };
  const section = (title: string, ofFailures: boolean): HTMLElement[] => {
    const members = chips.filter(({ example }) => isFailure(example) === ofFailures).map(({ chip }) => chip);
    const heading = element('span', { class: 'eyebrow', 'aria-hidden': 'true' }, title);
    return members.length > 0 ? [element('div', { role: 'group', 'aria-label': title }, heading, ...members)] : [];
  };

  store.watch((snapshot) => {
    if (snapshot.open !== shownFor) {
      shownFor = snapshot.open;
      chips = examplesFor(shownFor).map((example) => ({
        example,
        chip: button({ class: isFailure(example) ? 'chip failure' : 'chip' }, () => choose(example), example.title),
      }));
      refill(row, [...section('Examples', false), ...section('Known failures', true)]);
    }
    const current = shownAmong(
      chips.map(({ example }) => example),
      snapshot,
    );
    for (const { example, chip } of chips) chip.ariaPressed = String(example === current);
    caption.replaceChildren(...withCode(current?.caption ?? OWN_WORK));
  });
}
