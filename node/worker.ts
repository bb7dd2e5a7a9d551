// The CPU engine's worker in Node: the browser's, with the little that it needs of a browser's globals.
import { parentPort } from 'node:worker_threads';

import * as wasm from '../pkg/cpu/conjoin.js';
import { cargoOf } from '../www/engine/cargo.ts';
import { Host } from '../www/engine/worker/host.ts';
import { answer } from '../www/engine/worker/serve.ts';
import type { Request } from '../www/engine/protocol.ts';

class Pixels {
  readonly data: Uint8ClampedArray;
  readonly height: number;
  readonly width: number;

  constructor(rgba: Uint8ClampedArray, width: number) {
    this.width = width;
    // What it is given is a view of the module's memory.
    this.data = rgba.slice();
    this.height = rgba.length / 4 / width;
  }
}

class Canvas {
  #pixels?: Pixels;

  getContext(): object {
    return { putImageData: (pixels: Pixels) => (this.#pixels = pixels) };
  }

  transferToImageBitmap(): Pixels | undefined {
    return this.#pixels;
  }
}

Object.assign(globalThis, { ImageData: Pixels, OffscreenCanvas: Canvas });

const host = new Host(wasm, 'cpu');
parentPort?.on('message', (request: Request) => {
  void answer(host, request).then((reply) => parentPort?.postMessage(reply, cargoOf(Object.values(reply))));
});
