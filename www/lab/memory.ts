/** One value in the browser's storage. A sandboxed frame has none, and there the lab works without. */
export class Memory {
  private readonly area: 'localStorage' | 'sessionStorage';
  private readonly key: string;

  constructor(area: 'localStorage' | 'sessionStorage', key: string) {
    this.area = area;
    this.key = key;
  }

  read(): unknown {
    try {
      return JSON.parse(window[this.area].getItem(this.key) ?? 'null');
    } catch {
      return null;
    }
  }

  /** Says whether the browser took it. */
  write(value: unknown): boolean {
    try {
      window[this.area].setItem(this.key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  /** Calls back when another tab has written. */
  watch(onWrite: () => void, signal: AbortSignal): void {
    addEventListener('storage', ({ key }) => key === this.key && onWrite(), { signal });
  }
}
