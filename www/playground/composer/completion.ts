// Offers the words that begin with what is being typed. It knows no grammar: the parser judges the result.

export interface Completion {
  word: string;
  /** Where the part that was typed begins. */
  start: number;
}

const MOST = 8;
const LETTER = /[\p{L}\p{N}_]/u;

/** Words may hold spaces, as `left of` does, so the longest beginning that fits wins. */
export function completionsAt(text: string, caret: number, words: string[]): Completion[] {
  if (LETTER.test(text.charAt(caret))) return [];
  const longest = Math.max(...words.map((word) => word.length));
  for (let start = Math.max(0, caret - longest); start < caret; start++) {
    if (LETTER.test(text.charAt(start - 1))) continue;
    const typed = text.slice(start, caret).toLowerCase();
    const spellings = (word: string): string[] => [word.toLowerCase(), word.toLowerCase().replace(/^"/, '')];
    // A finished word gets no offers, so that Enter and Tab keep their usual meaning after it.
    if (words.some((word) => word.toLowerCase() === typed)) return [];
    const found = words.filter((word) => spellings(word).some((spelling) => spelling.startsWith(typed)));
    if (found.length > 0) return found.slice(0, MOST).map((word) => ({ word, start }));
  }
  return [];
}
