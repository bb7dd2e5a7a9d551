import { ConjoinError } from '../api/errors.ts';
import type { Backend } from '../api/types.ts';
import { abortable } from './abortable.ts';
import { cargoOf } from './cargo.ts';
import { platform } from './platform.ts';
import type { EngineWorker, Reply, Request } from './protocol.ts';

/** Requests to a worker. They queue here and not there, so that one that is aborted while it waits costs nothing. */
export class Connection {
  readonly #worker: EngineWorker;
  readonly #life = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #onReply?: (reply: Reply) => void;

  constructor(backend: Backend) {
    this.#worker = platform.startWorker(backend, {
      onReply: (reply) => {
        // After a lost device or a trap, the module's state cannot be trusted.
        const isFatal = 'fault' in reply && reply.fault.name === 'DeviceError';
        if (isFatal) this.close(new ConjoinError('DeviceError', reply.fault.message));
        else this.#onReply?.(reply);
      },
      onFailure: (cause) => this.close(cause),
    });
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
      this.#worker.postMessage(message, cargoOf(message.args));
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
