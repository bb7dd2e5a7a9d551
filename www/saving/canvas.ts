export type Drawable = ImageBitmap | HTMLCanvasElement | OffscreenCanvas;

/** iOS gives a larger canvas no pixels. */
const MOST_PIXELS = 4096 ** 2;
const LONGEST_SIDE = 16_384;

/** A canvas to draw a file on. Its sides are rounded to whole pixels. */
export function blankCanvas(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const [across, down] = [Math.max(1, Math.round(width)), Math.max(1, Math.round(height))];
  if (across * down > MOST_PIXELS || Math.max(across, down) > LONGEST_SIDE) {
    throw new Error(`${across} × ${down} pixels is more than a browser can draw; choose a smaller scale`);
  }
  const context = new OffscreenCanvas(across, down).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('the browser has no memory left for a canvas');
  return context;
}

/** `isSharp` shows each pixel as a square. */
export function scaled(image: Drawable, scale: number, isSharp: boolean): OffscreenCanvas {
  const context = blankCanvas(scale * image.width, scale * image.height);
  context.imageSmoothingEnabled = !isSharp;
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, context.canvas.width, context.canvas.height);
  return context.canvas;
}
