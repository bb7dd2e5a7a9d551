/** Settles as `work` does, or rejects as soon as `signal` aborts. The work itself goes on. */
export function abortable<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** For work whose failure is reported elsewhere, or to nobody. */
export function unheeded(work: Promise<unknown>): void {
  work.catch(() => undefined);
}
