// What the engine needs of a browser.
import { ConjoinError } from '../api/errors.ts';
import type { Backend } from '../api/types.ts';
import { withScriptUrl } from './trusted-types.ts';
import cpu from './worker/cpu.ts?script';
import webgpu from './worker/webgpu.ts?script';

const TOO_OLD = 'this browser is too old to draw here: it takes Chrome 111, Firefox 119 or Safari 16.4';
/** A frame of another origin gets no animation frames while it is out of sight. */
const LONGEST_FRAME_MS = 100;

const scriptUrls: Partial<Record<Backend, string>> = {};

export function requireSupport(): void {
  if (!('OffscreenCanvas' in globalThis)) throw new ConjoinError('NotSupportedError', TOO_OLD);
}

export const cores = (): number => navigator.hardwareConcurrency;

export function startWorker(backend: Backend): Worker {
  requireSupport();
  scriptUrls[backend] ??= URL.createObjectURL(new Blob([{ cpu, webgpu }[backend]], { type: 'text/javascript' }));
  return withScriptUrl(scriptUrls[backend], (url) => new Worker(url, { name: `conjoin-${backend}` }));
}

/** Resolves when the screen can show another picture. A hidden tab has no screen to wait for, and slows its timers. */
export function nextFrame(): Promise<void> {
  if (document.hidden) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
      resolve();
    };
    const [frame, timer] = [requestAnimationFrame(wake), setTimeout(wake, LONGEST_FRAME_MS)];
  });
}
