import { element } from '../widget/dom.ts';
import { Memory } from './memory.ts';

let groupsMade = 0;

export interface Control<Value> {
  readonly root: HTMLElement;
  readonly value: Value;
  /** Its setting in words, for a saved figure. */
  readonly condition: string;
}

/** A row of radio buttons, of which the first starts chosen. `titles` maps each value to its words. */
export class Choice<Value extends string> implements Control<Value> {
  readonly #group = `choice-${++groupsMade}`;
  readonly #options = new Map<Value, { input: HTMLInputElement; words: Text; label: HTMLElement }>();
  readonly root: HTMLElement;
  private readonly legend: string;

  constructor(legend: string, titles: Partial<Record<Value, string>>, onChange: () => void) {
    this.legend = legend;
    for (const [value, title] of Object.entries(titles) as [Value, string][]) {
      const [input, words] = [element('input', { type: 'radio', name: this.#group, value }), new Text(title)];
      input.checked = this.#options.size === 0;
      this.#options.set(value, { input, words, label: element('label', {}, input, words) });
    }
    const labels = element('div', { class: 'options' }, ...[...this.#options.values()].map(({ label }) => label));
    this.root = element('fieldset', { class: 'choice' }, element('legend', {}, legend), labels);
    this.root.addEventListener('change', onChange);
  }

  get value(): Value {
    return this.root.querySelector<HTMLInputElement>(':checked')?.value as Value;
  }

  /** A value that is not on offer changes nothing. */
  set value(value: Value) {
    const option = this.#options.get(value);
    if (option) option.input.checked = true;
  }

  get condition(): string {
    return `${this.legend}: ${this.#options.get(this.value)?.words.data}`;
  }

  setOffered(value: Value, isOffered: boolean): void {
    this.#options.get(value)?.label.toggleAttribute('hidden', !isOffered);
  }
}

interface Range {
  min: number;
  max: number;
  step: number;
  start: number;
}

/** Two decimals, a true minus sign, and no negative zero. */
export const signed = (value: number): string => value.toFixed(2).replace('-0.00', '0.00').replace('-', '−');

/**
 * A double click is one press, since the first click may have moved another button under the pointer. A button that
 * is meant to be pressed again and again says so with `repeats`.
 */
export function button(
  title: string,
  onPress: () => void,
  { repeats = false, ...attributes }: { repeats?: boolean; 'aria-label'?: string } = {},
): HTMLButtonElement {
  const made = element('button', { type: 'button', ...attributes }, title);
  made.addEventListener('click', ({ detail }) => (repeats || detail <= 1) && onPress());
  return made;
}

/** Makes the controls of one figure. Each keeps its setting over a reload, and a new visit starts afresh. */
export class Controls {
  readonly #notes: { root: HTMLElement; describe: () => string }[] = [];
  readonly address: string;

  /** `address` tells this figure from every other on the site. */
  constructor(address: string) {
    this.address = address;
  }

  /** The figure's settings in words, for a saved copy of it. */
  get conditions(): string[] {
    return this.#notes.filter(({ root }) => !root.hidden).map(({ describe }) => describe());
  }

  /** Adds to the conditions something that is no control of these. */
  note(root: HTMLElement, describe: () => string): void {
    this.#notes.push({ root, describe });
  }

  choice<Value extends string>(legend: string, titles: Partial<Record<Value, string>>, onChange: () => void) {
    const memory = this.#memory(legend);
    const choice = new Choice<Value>(legend, titles, () => {
      memory.write(choice.value);
      onChange();
    });
    choice.value = memory.read() as Value;
    return this.#add(choice);
  }

  slider(title: string, { min, max, step, start }: Range, onInput: () => void): Control<number> {
    const memory = this.#memory(title);
    const input = element('input', { type: 'range', min: `${min}`, max: `${max}`, step: `${step}` });
    input.valueAsNumber = Number(memory.read() ?? start);
    // The input speaks its own value.
    const shown = element('b', { 'aria-hidden': 'true' }, signed(input.valueAsNumber));
    input.addEventListener('input', () => {
      shown.textContent = signed(input.valueAsNumber);
      memory.write(input.valueAsNumber);
      onInput();
    });
    return this.#add({
      root: element('label', { class: 'slider' }, element('span', {}, title, shown), input),
      get value() {
        return input.valueAsNumber;
      },
      get condition() {
        return `${title}: ${signed(input.valueAsNumber)}`;
      },
    });
  }

  /** Its value is the seed, which each press moves on. */
  runAgain(onPress: () => void): Control<number> {
    const memory = this.#memory('Seed');
    const press = (): void => {
      memory.write(++control.value);
      onPress();
    };
    const control = {
      root: button('Run again', press, { repeats: true }),
      value: Number(memory.read()),
      get condition() {
        return `Seed: ${this.value}`;
      },
    };
    return this.#add(control);
  }

  #add<Made extends Control<unknown>>(control: Made): Made {
    this.note(control.root, () => control.condition);
    return control;
  }

  #memory(name: string): Memory {
    return new Memory('sessionStorage', `${this.address} ${name}`);
  }
}

export function controlRow(...controls: Pick<Control<unknown>, 'root'>[]): HTMLElement {
  return element('div', { class: 'controls' }, ...controls.map(({ root }) => root));
}
