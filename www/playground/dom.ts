import type { Backend } from '../api/types.ts';
import { button, contextFor, element, find, withCode } from '../widget/dom.ts';

export { button, element, find, withCode };

export function svg(tag: string, attributes: Record<string, string>, ...children: Node[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const percent = (fraction: number): string => `${100 * fraction}%`;

/** Replaces a container's children. The focus goes to the one with the same `data-key`, or else to the container. */
export function refill(container: HTMLElement, children: Node[]): void {
  const focused = document.activeElement;
  const key = container.contains(focused) ? (focused?.getAttribute('data-key') ?? '') : undefined;
  container.replaceChildren(...children);
  if (key === undefined) return;
  (container.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`) ?? container).focus({ preventScroll: true });
}

export function paint(
  canvas: HTMLCanvasElement,
  image: ImageBitmap | ImageData | OffscreenCanvas,
  source: Backend,
): void {
  [canvas.width, canvas.height] = [image.width, image.height];
  const context = contextFor(canvas, source);
  if (image instanceof ImageData) context?.putImageData(image, 0, 0);
  else context?.drawImage(image, 0, 0);
}
