// Summarising measurements, and writing them down.

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [low = NaN, high = low] = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return (low + high) / 2;
}

/** To three digits, which is all that a timing is good for. */
export const rounded = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export const milliseconds = (value: number): string => `${rounded(value)} ms`;

export function markdownTable(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}
