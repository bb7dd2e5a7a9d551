// Whatever is drawn carries its look in attributes, so the same shapes serve the page and a saved figure.

/** Mid-tones, which show on a light page and on a dark one. */
export const COLOURS = { particle: '#4c7ef3', product: '#f08c28', wrong: '#e0483c', green: '#2fa866' };

export type Attributes = Record<string, string | number>;

export function shape(tag: string, attributes: Attributes, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export const moved = (x: number, y: number, ...children: Node[]): SVGElement =>
  shape('g', { transform: `translate(${x} ${y})` }, ...children);

export const copiesOf = (parent: Element): Node[] => [...parent.children].map((child) => child.cloneNode(true));
