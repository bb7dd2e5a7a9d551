// Runs the peer's graph step after step. Each step's output is the next one's samples, and stays on its device.
import type * as Ort from 'onnxruntime-common';

import type { Input, Inputs } from '../peer/inputs.ts';

export interface Runner {
  step(changed: Inputs): Promise<void>;
  settle(): Promise<void>;
  read(): Promise<Float32Array>;
}

// The DOM's types lack GPUBufferUsage and GPUMapMode.
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];

/** The graph has no input for what the architecture does not use. */
const taken = (session: Ort.InferenceSession, inputs: Inputs): [string, Input][] =>
  Object.entries(inputs).filter(([name]) => session.inputNames.includes(name));

export function cpuRunner({ Tensor }: typeof Ort, session: Ort.InferenceSession, inputs: Inputs): Runner {
  const tensors = (some: Inputs): Record<string, Ort.Tensor> =>
    Object.fromEntries(taken(session, some).map(([name, { values, dims }]) => [name, new Tensor(values, dims)]));
  const feeds = tensors(inputs);
  return {
    async step(changed) {
      const [samples] = Object.values(await session.run({ ...feeds, ...tensors(changed) }));
      Object.assign(feeds, { samples });
    },
    settle: () => Promise.resolve(),
    read: () => Promise.resolve(feeds.samples?.data as Float32Array),
  };
}

/** Graph capture needs every input in a buffer that never moves. */
export async function gpuRunner(
  { Tensor, env }: typeof Ort,
  session: Ort.InferenceSession,
  inputs: Inputs & { samples: Input },
): Promise<Runner> {
  const device = await env.webgpu.device;
  const { queue } = device;
  const upload = ({ values, dims }: Input): Ort.Tensor => {
    const size = 16 * Math.ceil(values.byteLength / 16);
    const buffer = device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
    queue.writeBuffer(buffer, 0, values);
    return Tensor.fromGpuBuffer(buffer, { dataType: 'float32', dims });
  };
  const bufferOf = (tensor?: Ort.Tensor): GPUBuffer => {
    if (tensor === undefined) throw new Error('the graph lacks a tensor that a step needs');
    return tensor.gpuBuffer;
  };
  const feeds = Object.fromEntries(taken(session, inputs).map(([name, input]) => [name, upload(input)]));

  const { byteLength } = inputs.samples.values;
  const copy = (source: GPUBuffer, target: GPUBuffer): void => {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(source, 0, target, 0, byteLength);
    queue.submit([encoder.finish()]);
  };
  return {
    async step(changed) {
      for (const [name, { values }] of taken(session, changed)) queue.writeBuffer(bufferOf(feeds[name]), 0, values);
      // A replayed graph does not recognise an output that was allocated for it, so the session allocates its own.
      const [output] = Object.values(await session.run(feeds));
      copy(bufferOf(output), bufferOf(feeds.samples));
      output?.dispose();
    },
    settle: () => queue.onSubmittedWorkDone(),
    async read() {
      const staging = device.createBuffer({ size: byteLength, usage: MAP_READ | COPY_DST });
      copy(bufferOf(feeds.samples), staging);
      await staging.mapAsync(MAP_READ);
      const values = new Float32Array(staging.getMappedRange().slice(0));
      staging.destroy();
      return values;
    },
  };
}
