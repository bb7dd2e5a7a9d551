// The known answer is read from a buffer. This checks the rest of the way, from a buffer to the picture on show.
import type { Job } from '../../../pkg/cpu/conjoin.js';
import { ConjoinError } from '../../api/errors.ts';
import type { Screen } from './session.ts';

/** In grey levels, on average. Some browsers add a little noise to what is read from a canvas. */
const TOLERANCE = 2;

function pixelsOf(image: ImageBitmap): Uint8ClampedArray {
  const { width, height } = image;
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  context?.drawImage(image, 0, 0);
  image.close();
  return context?.getImageData(0, 0, width, height).data ?? new Uint8ClampedArray();
}

/** Finishes the job, and frees it. */
export async function checkCanvas(job: Job, { engine, canvas }: Screen): Promise<void> {
  try {
    const png = new Blob([(await job.png()) as Uint8Array<ArrayBuffer>]);
    engine.draw(job, false);
    const drawn = pixelsOf(canvas.transferToImageBitmap());
    const expected = pixelsOf(await createImageBitmap(png, { colorSpaceConversion: 'none' }));
    const error = expected.reduce((sum, value, at) => sum + Math.abs(value - (drawn[at] ?? 0)), 0) / expected.length;
    if (error > TOLERANCE) throw new ConjoinError('DeviceError', 'the GPU does not draw on a canvas what it computed');
  } finally {
    job.free();
  }
}
