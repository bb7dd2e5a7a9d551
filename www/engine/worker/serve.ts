import { ERROR_NAMES, type Fault } from '../../api/errors.ts';
import type { Reply, Request, WorkerFrame } from '../protocol.ts';
import type { Host } from './host.ts';

function toFault(error: unknown): Fault {
  const { name, message, span, suggestion } = Object(error) as Omit<Fault, 'suggestion'> & {
    suggestion?: string | null;
  };
  if (ERROR_NAMES.includes(name)) return { name, message, span, suggestion: suggestion ?? undefined };
  return { name: 'DeviceError', message: `the engine crashed: ${String(error)}` };
}

function reply(message: Reply, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

/** Answers the page's requests. */
export function serve(host: Host): void {
  onmessage = async ({ data: { method, args } }: MessageEvent<Request>) => {
    try {
      const result = await (host[method] as (...args: unknown[]) => unknown)(...args);
      const { image, points } = Object(result) as WorkerFrame;
      reply({ result }, [image ?? [], points?.buffer ?? []].flat());
    } catch (error) {
      reply({ fault: toFault(error) });
    }
  };
  // A panic in an async export escapes here, and leaves its promise pending for ever.
  onunhandledrejection = (event) => reply({ fault: toFault(event.reason) });
}
