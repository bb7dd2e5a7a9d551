import { button as buttonWith, element } from '../widget/dom.ts';

let groupsMade = 0;

export interface Control<Value> {
  readonly root: HTMLElement;
  readonly value: Value;
}

/** A row of radio buttons, of which the first starts chosen. `titles` maps each value to its words. */
export class Choice<Value extends string> implements Control<Value> {
  readonly #group = `choice-${++groupsMade}`;
  readonly #options = element('div', { class: 'options' });
  readonly #inputs = new Map<Value, HTMLInputElement>();
  readonly root: HTMLElement;

  constructor(legend: string, titles: Partial<Record<Value, string>>, onChange: () => void) {
    this.root = element('fieldset', { class: 'choice' }, element('legend', {}, legend), this.#options);
    this.root.addEventListener('change', onChange);
    for (const [value, title] of Object.entries(titles) as [Value, string][]) this.offer(value, title);
  }

  get value(): Value {
    return this.#options.querySelector<HTMLInputElement>(':checked')?.value as Value;
  }

  set value(value: Value) {
    for (const [own, input] of this.#inputs) input.checked = own === value;
  }

  offer(value: Value, title: string): void {
    if (this.#inputs.has(value)) return;
    const input = element('input', { type: 'radio', name: this.#group, value });
    input.checked = this.#inputs.size === 0;
    this.#inputs.set(value, input);
    this.#options.append(element('label', {}, input, title));
  }
}

interface Range {
  min: number;
  max: number;
  step: number;
  start: number;
}

export function slider(title: string, { min, max, step, start }: Range, onInput: () => void): Control<number> {
  const input = element('input', { type: 'range', min: `${min}`, max: `${max}`, step: `${step}`, value: `${start}` });
  // The input speaks its own value.
  const shown = element('b', { 'aria-hidden': 'true' }, signed(start));
  input.addEventListener('input', () => {
    shown.textContent = signed(input.valueAsNumber);
    onInput();
  });
  return {
    root: element('label', { class: 'slider' }, element('span', {}, title, shown), input),
    get value() {
      return input.valueAsNumber;
    },
  };
}

/** Two decimals, a true minus sign, and no negative zero. */
export const signed = (value: number): string => value.toFixed(2).replace('-0.00', '0.00').replace('-', '−');

export const button = (
  title: string,
  onClick: () => void,
  attributes: Record<string, string> = {},
): HTMLButtonElement => buttonWith(attributes, onClick, title);

/** Its value is the seed, which each press moves on. */
export function runAgain(onPress: () => void): Control<number> {
  const control = {
    value: 0,
    root: button('Run again', () => {
      control.value++;
      onPress();
    }),
  };
  return control;
}

/** One line of a figure's key. */
export function keyEntry(swatch: string, words: string): HTMLElement {
  return element('li', {}, element('span', { class: `swatch ${swatch}` }), words);
}

export function controlRow(...controls: Pick<Control<unknown>, 'root'>[]): HTMLElement {
  return element('div', { class: 'controls' }, ...controls.map(({ root }) => root));
}
