import { find } from '../../dom.ts';
import { type OpenModel, readsSentences } from '../../state/library.ts';
import type { Store } from '../../state/store.ts';
import { labelPalette } from './labels.ts';
import type { Palette } from './palette.ts';
import { scenePalette } from './scenes.ts';
import { sentencePalette } from './sentences.ts';

function paletteFor(store: Store, { model, labels }: OpenModel): Palette {
  const { vocabulary } = model.info;
  if (vocabulary.kind === 'storybook') return sentencePalette(store, vocabulary.lexicon, Object.keys(model.info.with));
  return vocabulary.kind === 'scenes' ? scenePalette(store, vocabulary) : labelPalette(store, labels);
}

/** Returns a function that gives the palette of the present model. */
export function mountPalette(store: Store): () => Palette {
  let shownFor: OpenModel | undefined;
  let palette!: Palette;
  store.watch(({ open, root }) => {
    if (open !== shownFor) {
      shownFor = open;
      palette = paletteFor(store, open);
      document.body.dataset.vocabulary = open.model.info.vocabulary.kind;
      find('textarea', 'text').placeholder = readsSentences(open) ? 'Describe a picture' : 'Type a concept';
      find('div', 'palette').replaceChildren(...palette.parts);
    }
    palette.show?.(root);
  });
  return () => palette;
}
