// What the engine needs, from Node. The package's Node build has this in place of www/engine/platform.ts.
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';

import { ConjoinError } from '../www/api/errors.ts';
import type { Platform, Reply, WorkerFrame } from '../www/engine/protocol.ts';

export const platform: Platform = {
  cores: availableParallelism,
  gpu: () => undefined,
  nextFrame: () => Promise.resolve(),
  whenIdle: (action, delay) => setTimeout(action, delay).unref(),

  locate: (source) => (/^(https?|file|data):/i.test(source) ? new URL(source) : pathToFileURL(source)).href,

  async fetch(url, options) {
    const isFile = url.startsWith('file:');
    try {
      return isFile ? new Response(await readFile(new URL(url))) : await fetch(url, options);
    } catch (error) {
      const { message, code, cause } = error as NodeJS.ErrnoException & { cause?: Error };
      const reason = code === 'ENOENT' ? 'there is no such file' : (cause?.message ?? message);
      throw new ConjoinError('DownloadError', `${isFile ? fileURLToPath(url) : url} could not be read: ${reason}`);
    }
  },

  startWorker(_, { onReply, onFailure }) {
    // The process's own flags, such as `--input-type`, are not for a worker.
    const worker = new Worker(new URL(/* @vite-ignore */ './node-worker.js', import.meta.url), { execArgv: [] });
    worker.on('error', ({ message }) => onFailure(new ConjoinError('DeviceError', `the engine crashed: ${message}`)));
    worker.on('message', (reply: Reply) => {
      worker.unref();
      const { image } = Object('result' in reply && reply.result) as WorkerFrame;
      // So that a loop written for a browser runs as it is.
      if (image) image.close = () => undefined;
      onReply(reply);
    });
    // Only a request in flight keeps the process alive.
    worker.unref();
    return {
      postMessage(request, transfer) {
        worker.ref();
        worker.postMessage(request, transfer);
      },
      terminate: () => void worker.terminate(),
    };
  },
};
