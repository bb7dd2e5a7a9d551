/** The wasm modules and the models of this build, written by scripts/site/shipped.ts. */
declare module 'virtual:shipped' {
  export interface ShippedFile {
    /** From the folder that holds conjoin.js. */
    path: string;
    size: number;
    url: () => string;
  }
  export const modules: Record<'cpu' | 'cpu-plain' | 'webgpu', ShippedFile>;
  export const models: Record<string, ShippedFile>;
  /** Those of the storybook. */
  export const adapters: Record<string, ShippedFile>;
}

/** A worker's code as one classic script, written by scripts/site/workers.ts. */
declare module '*?script' {
  const code: string;
  export default code;
}
