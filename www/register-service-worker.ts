// The build adds this to the hosted pages. Plain HTTP and some private windows allow no service worker: the site works
// there all the same, only not offline.
import { unheeded } from './engine/abortable.ts';
import { objectionToGpu } from './engine/gpu.ts';
import { withScriptUrl } from './engine/trusted-types.ts';

async function register(): Promise<void> {
  // The page says whether to keep the WebGPU module, since Firefox's service workers cannot see the GPU.
  const query = (await objectionToGpu('auto')) === undefined ? '?webgpu' : '';
  await withScriptUrl(`service-worker.js${query}`, (url) => navigator.serviceWorker.register(url));
}

// In a task of its own: the first question to the GPU waits for another process, and `load` follows the page's scripts.
addEventListener('load', () => setTimeout(() => unheeded(register())));
