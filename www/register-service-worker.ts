// The build adds this to the hosted pages. Plain HTTP and some private windows allow no service worker: the site works
// there all the same, only not offline.
import { unheeded } from './engine/abortable.ts';
import { objectionToGpu } from './engine/gpu.ts';
import { withScriptUrl } from './engine/trusted-types.ts';

/** Asking for the GPU blocks the page until another process answers, and caching would compete with the first picture. */
const QUIET_AFTER_MS = 1500;

async function register(): Promise<void> {
  // The page says whether to keep the WebGPU module, since Firefox's service workers cannot see the GPU.
  const query = (await objectionToGpu('auto')) === undefined ? '?webgpu' : '';
  await withScriptUrl(`service-worker.js${query}`, (url) => navigator.serviceWorker.register(url));
}

addEventListener('load', () => setTimeout(() => unheeded(register()), QUIET_AFTER_MS));
