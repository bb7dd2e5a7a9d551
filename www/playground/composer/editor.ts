// The expression as text, with completion and underlined errors.
import type { ConjoinError } from '../../api/errors.ts';
import { button, element, find, withCode } from '../dom.ts';
import { refuse } from '../notice.ts';
import type { Store } from '../state/store.ts';
import { type Completion, completionsAt } from './completion.ts';
import { OPERATORS } from './palettes/palette.ts';

const KEYWORDS = [...OPERATORS, 'ONLY', 'JOINT'];
const BRACKETED = new Map([
  ['MEAN', 'MEAN('],
  ['ONLY', 'ONLY ('],
]);
/** Most text is wrong half-way through a word, so an error waits for a pause. */
const PAUSE_MS = 500;

const field = find('textarea', 'text');
/** Lies under the field and shows its text, because a field cannot style a part of its own. */
const mirror = find('div', 'text-mirror');
const offerList = find('ul', 'completions');
const problem = find('p', 'text-problem');

const highlighted = (text: string): (Node | string)[] =>
  text
    .split(new RegExp(`\\b(${KEYWORDS.join('|')})\\b`))
    .map((piece, index) => (index % 2 ? element('b', {}, piece) : piece));

function showText(span?: ConjoinError['span']): void {
  // The space gives a last line, and an error at the very end, something to show.
  const text = `${field.value} `;
  const { start, end } = span ? { start: span.start, end: Math.max(span.end, span.start + 1) } : { start: 0, end: 0 };
  const wrong = span ? [element('mark', {}, text.slice(start, end))] : [];
  mirror.replaceChildren(...highlighted(text.slice(0, start)), ...wrong, ...highlighted(text.slice(end)));
}

export function mountEditor(store: Store, words: () => string[]): void {
  let offers: Completion[] = [];
  let active = 0;
  let pause: ReturnType<typeof setTimeout> | undefined;
  let shownMistake: ConjoinError | undefined;
  let inputType: string | undefined;

  function replace(start: number, end: number, text: string): void {
    field.focus();
    field.setRangeText(text, start, end, 'end');
    offer([]);
    submit();
  }

  function showProblem(error?: ConjoinError): void {
    clearTimeout(pause);
    showText(error?.span);
    field.ariaInvalid = String(error !== undefined);
    document.body.classList.toggle('has-mistake', error !== undefined);
    problem.replaceChildren(...withCode(error?.message ?? ''));
    const { span, suggestion } = error ?? {};
    if (span === undefined || suggestion === undefined) return;
    problem.append(
      ' ',
      button(
        { class: 'link' },
        () => {
          store.endGesture();
          replace(span.start, span.end, suggestion);
        },
        'Fix it',
      ),
    );
  }

  function submit(): void {
    showProblem();
    store.type(field.value, field).catch((error: unknown) => refuse('The text could not be read', error));
  }

  const accept = ({ word, start }: Completion): void =>
    replace(start, field.selectionEnd, BRACKETED.get(word) ?? `${word} `);

  function offer(completions: Completion[], index = 0): void {
    [offers, active] = [completions, index];
    const items = offers.map((completion, at) => {
      const attributes = { role: 'option', id: `completion-${at}`, 'aria-selected': String(at === active) };
      const item = element('li', attributes, completion.word);
      item.addEventListener('click', () => accept(completion));
      return item;
    });
    offerList.replaceChildren(...items);
    offerList.hidden = offers.length === 0;
    if (offers.length > 0) field.setAttribute('aria-activedescendant', `completion-${active}`);
    else field.removeAttribute('aria-activedescendant');
  }

  // Text that is deleted or typed over can then be had back, apart from the typing that made it.
  field.addEventListener('beforeinput', (event) => {
    if (event.inputType !== inputType || field.selectionStart !== field.selectionEnd) store.endGesture();
    inputType = event.inputType;
  });
  field.addEventListener('input', () => {
    offer(completionsAt(field.value, field.selectionEnd, words()));
    submit();
  });
  field.addEventListener('keydown', (event) => {
    const { key } = event;
    const offered = offers[active];
    if (event.isComposing) return;
    if (offered && (key === 'ArrowDown' || key === 'ArrowUp')) {
      offer(offers, (active + (key === 'ArrowDown' ? 1 : offers.length - 1)) % offers.length);
    } else if (offered && (key === 'Enter' || (key === 'Tab' && !event.shiftKey))) accept(offered);
    else if (key === 'Enter') store.endGesture();
    else {
      offer([]);
      return;
    }
    event.preventDefault();
  });
  field.addEventListener('pointerdown', () => offer([]));
  field.addEventListener('blur', () => {
    offer([]);
    store.endGesture();
  });
  // A press on an offer must not take the focus, which would withdraw it.
  offerList.addEventListener('mousedown', (event) => event.preventDefault());

  find('a', 'language-link').addEventListener('click', (event) => {
    // The page's own fragment holds its state.
    event.preventDefault();
    find('dialog', 'language').showModal();
  });

  store.watchSettled(({ text, mistake }) => {
    if (field.value !== text) {
      field.value = text;
      offer([]);
      showProblem(mistake);
    } else if (mistake !== shownMistake) {
      showProblem();
      if (mistake) pause = setTimeout(() => showProblem(mistake), PAUSE_MS);
    }
    shownMistake = mistake;
  });
  showText(shownMistake?.span);
}
