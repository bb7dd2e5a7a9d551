// What the engine needs, from a browser.
import { ConjoinError } from '../api/errors.ts';
import type { Backend } from '../api/types.ts';
import type { Platform, Reply } from './protocol.ts';
import { requireSupport } from './support.ts';
import { withScriptUrl } from './trusted-types.ts';
import cpu from './worker/cpu.ts?script';
import webgpu from './worker/webgpu.ts?script';

const NO_WORKER = "the page's Content Security Policy forbids Conjoin's worker: add `worker-src blob:`";
/** A frame of another origin gets no animation frames while it is out of sight. */
const LONGEST_FRAME_MS = 100;

const scriptUrls: Partial<Record<Backend, string>> = {};

export const platform: Platform = {
  cores: () => navigator.hardwareConcurrency,
  gpu: () => (navigator as { gpu?: GPU }).gpu,
  whenIdle: (action, delay) => setTimeout(action, delay),
  locate: (source) => new Request(source).url,
  fetch: (url, options) => fetch(url, options),

  nextFrame() {
    // A hidden tab has no screen to wait for, and slows its timers.
    if (document.hidden) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        cancelAnimationFrame(frame);
        clearTimeout(timer);
        resolve();
      };
      const [frame, timer] = [requestAnimationFrame(wake), setTimeout(wake, LONGEST_FRAME_MS)];
    });
  },

  startWorker(backend, { onReply, onFailure }) {
    requireSupport();
    scriptUrls[backend] ??= URL.createObjectURL(new Blob([{ cpu, webgpu }[backend]], { type: 'text/javascript' }));
    const worker = withScriptUrl(scriptUrls[backend], (url) => new Worker(url, { name: `conjoin-${backend}` }));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => onReply(data);
    worker.onerror = (event: Event) => {
      event.preventDefault();
      // A script that ran and threw gives an ErrorEvent. One that was refused gives a bare Event.
      const cause = event instanceof ErrorEvent ? event.message : '';
      onFailure(
        cause
          ? new ConjoinError('DeviceError', `the engine crashed: ${cause}`)
          : new ConjoinError('PolicyError', NO_WORKER),
      );
    };
    return worker;
  },
};
