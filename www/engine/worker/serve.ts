import { ERROR_NAMES, type Fault } from '../../api/errors.ts';
import { cargoOf } from '../cargo.ts';
import type { Reply, Request, WorkerFrame } from '../protocol.ts';
import type { Host } from './host.ts';

function toFault(error: unknown): Fault {
  const { name, message, span, suggestion } = Object(error) as Fault;
  if (ERROR_NAMES.includes(name)) return { name, message, span, suggestion };
  return { name: 'DeviceError', message: `the engine crashed: ${String(error)}` };
}

export async function answer(host: Host, { method, args }: Request): Promise<Reply> {
  try {
    return { result: await (host[method] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    return { fault: toFault(error) };
  }
}

/** Answers the page's requests. */
export function serve(host: Host): void {
  onmessage = async ({ data }: MessageEvent<Request>) => {
    const reply = await answer(host, data);
    const { image, points } = Object('result' in reply && reply.result) as WorkerFrame;
    postMessage(reply, { transfer: [image ?? [], points?.buffer ?? [], cargoOf(Object.values(reply))].flat() });
  };
  // A panic in an async export escapes here, and leaves its promise pending for ever.
  onunhandledrejection = (event) => postMessage({ fault: toFault(event.reason) } satisfies Reply);
}
