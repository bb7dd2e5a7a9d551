import { element } from '../../widget/dom.ts';
import { download } from '../../saving/download.ts';
import { button } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { causeOf, Message } from '../message.ts';
import { sheetOf, toPng, toSvg, type Words } from './sheet.ts';

/** The buttons under a figure that save it as `name.png` or `name.svg`. */
export function exportButtons(figure: Figure, name: string, words: () => Words): HTMLElement {
  const message = new Message();
  const buttons = Object.entries({ png: toPng, svg: toSvg }).map(([format, encode]) => {
    const save = async (): Promise<void> => download(await encode(await sheetOf(figure, words)), `${name}.${format}`);
    return button(`Save ${format.toUpperCase()}`, () => {
      message.show();
      save().catch((error: unknown) => message.show(`The figure was not saved: ${causeOf(error)}`));
    });
  });
  const root = element('div', { class: 'export' }, ...buttons, message.root);
  root.addEventListener('focusout', () => message.show());
  return root;
}
