// From nothing to a finished picture on a canvas. Each resolves to the time since its page's navigation began.
import type * as Api from '../../www/api/index.ts';
import type { Backend } from '../../www/api/types.ts';
import type { Card } from '../peer/card.ts';
import type { PeerSetup } from '../peer/setups.ts';
import { requestOf } from '../peer/workload.ts';
import { Peer } from './peer.ts';

export interface PictureSize {
  concepts: number;
  steps: number;
}

function canvas(size: number): CanvasRenderingContext2D | null {
  const element = Object.assign(document.createElement('canvas'), { width: size, height: size });
  return document.body.appendChild(element).getContext('2d');
}

/** Through the public API of conjoin.js, worker and start-up check included. */
export async function conjoinFirstPicture(
  backend: Backend,
  card: Card,
  { concepts, steps }: PictureSize,
): Promise<number> {
  const { loadModel } = (globalThis as unknown as { Conjoin: typeof Api }).Conjoin;
  const model = await loadModel(card.url, { backend });
  const { image, report } = await model.sample(...requestOf(card, concepts, steps)).finish();
  if (report.backend !== backend) throw new Error(`Conjoin fell back to the CPU: ${report.fallback ?? ''}`);
  canvas(image.width)?.drawImage(image, 0, 0);
  return performance.now();
}

export async function peerFirstPicture(
  setup: PeerSetup,
  card: Card,
  { concepts, steps }: PictureSize,
): Promise<number> {
  const peer = new Peer(setup, card);
  await peer.start(concepts, steps);
  await peer.advance(steps);
  const image = new ImageData(card.size, card.size);
  image.data.fill(255);
  (await peer.samples()).forEach((value, at) => {
    image.data[at + Math.floor(at / 3)] = 255 * (value / 2 + card.pixels.ground);
  });
  canvas(image.width)?.putImageData(image, 0, 0);
  return performance.now();
}
