export interface Adapter {
  name: string;
  isSoftware: boolean;
}

/** The adapter that the engine would be given, if there is one. */
export async function findAdapter(): Promise<Adapter | undefined> {
  const adapter = await (navigator as { gpu?: GPU }).gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  return { name: description || `${vendor} ${architecture}`.trim() || 'unnamed', isSoftware: isFallbackAdapter };
}

/** A software adapter's times say nothing of a GPU's, so they never go without this label. */
export const webgpuLabel = (adapter?: Adapter): string =>
  adapter?.isSoftware ? 'WebGPU (software adapter)' : 'WebGPU';
