import { button, element, find, refill, withCode } from './dom.ts';
import { type Example, FACES, labelExamples, SCENES } from './examples.ts';
import { refuse } from './notice.ts';
import type { OpenModel } from './state/library.ts';
import type { Snapshot, Store } from './state/store.ts';

const OWN_WORK =
  'This one is yours. Your browser’s Back button undoes a change, and the address bar holds a link to it.';

export function examplesFor({ key, labels, model }: OpenModel): Example[] {
  if (key === 'scenes') return SCENES;
  if (key === 'faces') return FACES;
  // The failures were only checked on the shipped weights.
  if (model.info.vocabulary.kind === 'scenes') return SCENES.filter(({ isFailure }) => !isFailure);
  const [first, second = first, third = first] = labels;
  return first && second && third ? labelExamples(first, second, third) : [];
}

/** A caption invites the visitor to drag things and move weights, so it must outlast those changes. */
const withoutNumbers = (expression: string): string => expression.replace(/ :\S*\d|[\d.]+/g, '');

function isShowing({ expression, method }: Example, { state, open }: Snapshot): boolean {
  const isSameMethod = method === undefined || method === (state.settings.method ?? open.model.info.defaults.method);
  return isSameMethod && withoutNumbers(expression) === withoutNumbers(state.expression);
}

export function mountExamples(store: Store): void {
  const row = find('div', 'examples');
  const caption = find('p', 'caption');
  let shownFor: OpenModel | undefined;
  let chips: { example: Example; chip: HTMLButtonElement }[] = [];

  const choose = ({ expression, method, view = store.now.state.view }: Example): void => {
    store
      .open({ expression, settings: { method }, view, compare: undefined })
      .catch((error: unknown) => refuse('This example does not suit the model', error));
  };
  const section = (title: string, isFailure?: true): HTMLElement[] => {
    const members = chips.filter(({ example }) => example.isFailure === isFailure).map(({ chip }) => chip);
    const heading = element('span', { class: 'eyebrow', 'aria-hidden': 'true' }, title);
    return members.length > 0 ? [element('div', { role: 'group', 'aria-label': title }, heading, ...members)] : [];
  };

  store.watch((snapshot) => {
    if (snapshot.open !== shownFor) {
      shownFor = snapshot.open;
      chips = examplesFor(shownFor).map((example) => ({
        example,
        chip: button({ class: example.isFailure ? 'chip failure' : 'chip' }, () => choose(example), example.title),
      }));
      refill(row, [...section('Examples'), ...section('Known failures', true)]);
    }
    const current = chips.find(({ example }) => isShowing(example, snapshot))?.example;
    for (const { example, chip } of chips) chip.ariaPressed = String(example === current);
    caption.replaceChildren(...withCode(current?.caption ?? OWN_WORK));
  });
}
