import type { Backend } from '../api/types.ts';

/** A server-side build has no `HTMLElement`, and must still be able to import an element's class. */
export const ElementBase =
  (globalThis as Partial<typeof globalThis>).HTMLElement ?? (Object as unknown as typeof HTMLElement);

/** Does nothing on a server, or when another copy of the script got there first. */
export function define(tag: string, element: CustomElementConstructor): void {
  const { customElements } = globalThis as Partial<typeof globalThis>;
  if (customElements && !customElements.get(tag)) customElements.define(tag, element);
}

/** Makes an element. Strings among its children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Children for a message, which puts code between backticks. */
export function withCode(message: string): (Node | string)[] {
  return message.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element('code', {}, piece) : piece));
}

/** They need no `style-src`, except in a browser too old to draw, where a message must still be laid out. */
export function addStyles(root: Document | ShadowRoot, css: string): void {
  if (!Reflect.has(root, 'adoptedStyleSheets')) {
    (root instanceof Document ? root.head : root).append(element('style', {}, css));
    return;
  }
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
}

/** A shadow root whose keys do not reach the host page's shortcuts. */
export function attachShadow(host: HTMLElement, css: string): ShadowRoot {
  const root = host.attachShadow({ mode: 'open' });
  addStyles(root, css);
  // From outside, these events seem to come from the host element, so the page cannot tell that the user is typing.
  for (const type of ['keydown', 'keypress', 'keyup']) {
    root.addEventListener(type, (event) => {
      const { key, ctrlKey, metaKey } = event as KeyboardEvent;
      if (key !== 'Tab' && key !== 'Escape' && !ctrlKey && !metaKey) event.stopPropagation();
    });
  }
  return root;
}

/** An element that the page is known to hold. */
export function find<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, id: string): HTMLElementTagNameMap[Tag] {
  const found = document.querySelector<HTMLElementTagNameMap[Tag]>(`${tag}#${id}`);
  if (found === null) throw new Error(`the page has no ${tag}#${id}`);
  return found;
}

export function button(
  attributes: Record<string, string>,
  onClick: () => void,
  ...children: (Node | string)[]
): HTMLButtonElement {
  const made = element('button', { type: 'button', ...attributes }, ...children);
  made.addEventListener('click', onClick);
  return made;
}

/** A picture from the CPU stays off the GPU, where the page would have to wait for another process. */
export const contextFor = (canvas: HTMLCanvasElement, source: Backend): CanvasRenderingContext2D | null =>
  canvas.getContext('2d', { willReadFrequently: source === 'cpu' });
