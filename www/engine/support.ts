import { ConjoinError } from '../api/errors.ts';

const TOO_OLD = 'this browser cannot draw here: it takes Chrome 111, Firefox 119 or Safari 16.4, with WebAssembly on';

/** Safari gained `OffscreenCanvas` in the same release as WebAssembly's SIMD, and the others later. */
export function requireSupport(): void {
  if (!('OffscreenCanvas' in globalThis && 'WebAssembly' in globalThis))
    throw new ConjoinError('NotSupportedError', TOO_OLD);
}
