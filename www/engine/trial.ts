// How `auto` chooses: it times a few steps of a picture that the page has asked for, on both backends.
import type { Leases } from './leases.ts';
import type { JobSpec } from './protocol.ts';

/** A step's time on the GPU as a share of its time on the CPU, by the model's hash. */
const shares = new Map<string, number>();
/** Trials take turns, so that none slows another down. */
let latest: Promise<unknown> = Promise.resolve();

/** Leaves the model ready on the GPU if that is the faster. */
export function gpuShare(leases: Leases, hash: string, job: JobSpec): Promise<number> {
  const trial = latest.then(async () => {
    let share = shares.get(hash);
    if (share !== undefined && share >= 1) return share;
    const gpu = await leases.at('webgpu');
    share ??= (await gpu.ask('time', [job])) / (await (await leases.at(0)).ask('time', [job]));
    shares.set(hash, share);
    return share;
  });
  latest = trial.catch(() => undefined);
  return trial;
}
