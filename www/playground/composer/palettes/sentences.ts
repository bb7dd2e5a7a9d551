import type { Vocabulary } from '../../../api/types.ts';
import { button, element } from '../../dom.ts';
import type { Store } from '../../state/store.ts';
import { adding, conceptsIn, isGroup, removing, type Term } from '../../state/terms.ts';
import { swatches } from '../segments.ts';
import { hintAtBox, type Palette } from './palette.ts';

type Lexicon = Extract<Vocabulary, { kind: 'storybook' }>['lexicon'];

/** Finished words, so that no completion is offered for them. */
const SMALL_WORDS = ['a', 'an', 'and', 'at', 'by', 'in', 'of', 'on', 'the', 'to', 'two', 'three', 'sun', 'sea'];

const withArticle = (words: string): string => `${/^[aeio]/.test(words) ? 'an' : 'a'} ${words}`;
const inPlace = (place: string): string => `${place === 'beach' ? 'on' : 'in'} the ${place}`;
const atTime = (time: string): string => `${time === 'day' ? 'by' : 'at'} ${time}`;

/** The octopus was learned under the words `an animal`. */
const adapterTerm = (name: string): string => (name === '@octopus' ? `an animal ${name}` : name);

export function sentencePalette(
  store: Store,
  { things, colours, places, times }: Lexicon,
  adapters: string[],
): Palette {
  let colour = '';
  let latest = withArticle(things[0] ?? '');
  const chips = new Map<string, HTMLElement>();

  /** A picture has one place and one time, so such a phrase takes over from its `rivals`. */
  const row = (
    title: string,
    words: string[],
    phrase: (word: string) => string,
    rivals: string[] = [],
  ): HTMLElement => {
    const add = (word: string) => (): void => {
      const name = (latest = phrase(word));
      hintAtBox(name);
      store.edit((root) => {
        const isRival = ({ body, box, isNegated }: Term): boolean =>
          !isGroup(body) && !box && !isNegated && rivals.includes(body.name);
        removing((term) => root.terms.includes(term) && isRival(term))(root);
        adding({ name })(root);
      });
    };
    const made = words.map((word) => {
      const chip = button({ class: 'chip word' }, add(word), word);
      chips.set(word, chip);
      return chip;
    });
    const heading = element('span', { class: 'eyebrow', 'aria-hidden': 'true' }, title);
    return element('div', { class: 'row words', role: 'group', 'aria-label': title }, heading, ...made);
  };

  const colourChoice = swatches(colours, 'its own colours', (value) => (colour = value));
  colourChoice.select(colour);
  hintAtBox(latest);
  return {
    parts: [
      element('div', { class: 'row' }, colourChoice.root),
      row('Things', [...things].sort(), (thing) => withArticle(`${colour} ${thing}`.trim())),
      row('Places', places, inPlace, places.map(inPlace)),
      row('Times', times, atTime, times.map(atTime)),
      ...(adapters.length > 0
        ? [
            row(
              'Adapters',
              adapters.map((name) => `@${name}`),
              adapterTerm,
            ),
          ]
        : []),
    ],
    words: [...things, ...colours, ...places, ...times, ...SMALL_WORDS],
    chosen: () => ({ name: latest }),
    show(root) {
      const wanted = conceptsIn(root).flatMap(({ concept, isRepelled }) => (isRepelled ? [] : (concept.read ?? [])));
      for (const [word, chip] of chips) chip.classList.toggle('used', wanted.includes(word));
    },
  };
}
