// Whether this page should use WebGPU.
import type { BackendChoice } from '../api/types.ts';
import { platform } from './platform.ts';

const FAULTS_FORGIVEN = 2;

let adapter: Promise<GPUAdapter | null> | undefined;
let faults = 0;
let verdict: string | undefined;

/** A device can be lost through no fault of its own, as when a laptop sleeps. */
export function countGpuFault(cause: string): void {
  if (++faults > FAULTS_FORGIVEN) distrustGpu(cause);
}

export function distrustGpu(cause: string): void {
  verdict ??= cause;
}

/** Why WebGPU should not be used, if there is a reason. It is known without downloading the WebGPU module. */
export async function objectionToGpu(choice: Exclude<BackendChoice, 'cpu'>): Promise<string | undefined> {
  const gpu = platform.gpu();
  if (gpu === undefined) return 'there is no WebGPU here';
  const found = await (adapter ??= gpu.requestAdapter({ powerPreference: 'high-performance' }).catch(() => null));
  if (found === null) return 'this browser has no WebGPU adapter';
  // Early browsers had the flag on the adapter itself.
  const { isFallbackAdapter, info } = found as { isFallbackAdapter?: boolean; info?: GPUAdapterInfo };
  const isSoftware = info?.isFallbackAdapter ?? isFallbackAdapter;
  return choice === 'auto' && isSoftware ? 'the WebGPU adapter is software, and slower than the CPU module' : verdict;
}
