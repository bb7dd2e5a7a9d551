// The one message at the foot of the screen.
import { find, withCode } from './dom.ts';

const notice = find('div', 'notice');
const message = find('p', 'notice-message');

export function notify(text: string, tone: 'problem' | 'news' = 'problem'): void {
  notice.dataset.tone = tone;
  message.replaceChildren(...withCode(text));
}

export function dismissNotice(): void {
  delete notice.dataset.tone;
  message.replaceChildren();
}

export const causeOf = (error: unknown): string => (error as Error).message;

/** What went wrong, as a sentence. */
export const failure = (what: string, error: unknown): string => `${what}: ${causeOf(error).replace(/[^?.]$/, '$&.')}`;

/** Says what went wrong, and that the visitor's work is as it was. */
export function refuse(what: string, error: unknown): void {
  notify(`${failure(what, error)} Nothing has changed.`);
}

find('button', 'notice-dismiss').addEventListener('click', dismissNotice);
