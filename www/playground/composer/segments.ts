import { element } from '../dom.ts';

export interface Segment<Value> {
  value: Value;
  content: (Node | string)[];
  title?: string;
}

export interface Segments<Value> {
  root: HTMLElement;
  select(value: Value): void;
}

let groupsMade = 0;

/** A row of radio buttons that look like one control. */
export function segments<Value extends string>(
  attributes: { 'aria-label': string; class: string },
  choices: Segment<Value>[],
  onChoose: (value: Value) => void,
): Segments<Value> {
  const name = `segments-${++groupsMade}`;
  const inputs = new Map<Value, HTMLInputElement>();
  const labels = choices.map(({ value, content, title }) => {
    const input = element('input', { type: 'radio', name, value });
    input.addEventListener('change', () => onChoose(value));
    inputs.set(value, input);
    return element('label', title ? { title } : {}, input, ...content);
  });
  return {
    root: element('div', { role: 'radiogroup', ...attributes }, ...labels),
    select: (chosen) => inputs.forEach((input, value) => (input.checked = value === chosen)),
  };
}

/** A choice of colour. The last has the empty name, and `none` says what that means. */
export function swatches(colours: string[], none: string, onChoose: (colour: string) => void): Segments<string> {
  const choices = [...colours, ''].map((value) => {
    const title = value || none;
    const swatch = element('span', { class: 'swatch', 'data-colour': value });
    return { value, title, content: [swatch, element('span', { class: 'visually-hidden' }, title)] };
  });
  return segments({ 'aria-label': 'Colour', class: 'swatches' }, choices, onChoose);
}
