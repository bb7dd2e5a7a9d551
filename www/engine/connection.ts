import { ConjoinError } from '../api/errors.ts';
import { abortable } from './abortable.ts';
import type { Reply, Request } from './protocol.ts';

const NO_WORKER = "the page's Content Security Policy forbids Conjoin's worker: add `worker-src blob:`";

/** Requests to a worker. They queue here and not there, so that one that is aborted while it waits costs nothing. */
export class Connection {
  readonly #worker: Worker;
  readonly #life = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #onReply?: (reply: Reply) => void;

  constructor(worker: Worker) {
    this.#worker = worker;
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      // After a lost device or a trap, the module's state cannot be trusted.
      if ('fault' in data && data.fault.name === 'DeviceError')
        this.close(new ConjoinError('DeviceError', data.fault.message));
      else this.#onReply?.(data);
    };
    worker.onerror = (event: Event) => {
      event.preventDefault();
      // A script that ran and threw gives an ErrorEvent. One that was refused gives a bare Event.
      const cause = event instanceof ErrorEvent ? event.message : '';
      this.close(
        cause
          ? new ConjoinError('DeviceError', `the engine crashed: ${cause}`)
          : new ConjoinError('PolicyError', NO_WORKER),
      );
    };
  }

  /** Aborts, with the cause, when the worker is gone. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  /** A request that is still being prepared keeps its place in the queue. */
  send(request: Request | Promise<Request>, signal?: AbortSignal): Promise<unknown> {
    const answer = this.#queue.then(async () => {
      const message = await abortable(Promise.resolve(request), this.signal);
      signal?.throwIfAborted();
      this.#worker.postMessage(message);
      const reply = await abortable(new Promise<Reply>((resolve) => (this.#onReply = resolve)), this.signal);
      if ('fault' in reply) throw new ConjoinError(reply.fault.name, reply.fault.message, reply.fault);
      return reply.result;
    });
    this.#queue = answer.catch(() => undefined);
    return abortable(answer, signal);
  }

  close(cause: unknown): void {
    this.#worker.terminate();
    this.#life.abort(cause);
  }
}
