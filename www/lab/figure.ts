import type { Key } from './key.ts';
import type { Panel } from './panel.ts';

/** A part of a saved figure, drawn down from its top left corner. */
export interface Block {
  shapes: SVGElement[];
  height: number;
}

/** What a section of the article shows. */
export interface Figure {
  content: HTMLElement[];
  panels: Panel[];
  key: Key;
  /** Draws it for saving, where it is not made of panels. */
  draw?: (width: number) => Block;
  /** Called whenever it enters a page. The signal aborts when it leaves. */
  connect?: (signal: AbortSignal) => void;
}
