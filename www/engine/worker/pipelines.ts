// wgpu makes pipelines one at a time on the browser's GPU thread, where every page's drawing then waits for them.
// So they are made beforehand, side by side and off that thread, and handed to wgpu when it asks.

export class Pipelines {
  readonly #compiled = new Map<string, GPUComputePipeline>();
  private readonly device: GPUDevice;

  constructor(device: GPUDevice) {
    this.device = device;
    const sources = new WeakMap<GPUShaderModule, string>();
    const [makeModule, makePipeline] = [
      device.createShaderModule.bind(device),
      device.createComputePipeline.bind(device),
    ];
    device.createShaderModule = (descriptor) => {
      const module = makeModule(descriptor);
      sources.set(module, descriptor.code);
      return module;
    };
    device.createComputePipeline = (descriptor) =>
      this.#compiled.get(sources.get(descriptor.compute.module) ?? '') ?? makePipeline(descriptor);
  }

  /** A shader that fails is left to wgpu, which reports the cause. */
  async compile(sources: string[]): Promise<void> {
    const compile = async (code: string): Promise<void> => {
      const compute = { module: this.device.createShaderModule({ code }) };
      this.#compiled.set(code, await this.device.createComputePipelineAsync({ layout: 'auto', compute }));
    };
    await Promise.allSettled([...new Set(sources)].filter((code) => !this.#compiled.has(code)).map(compile));
  }
}
