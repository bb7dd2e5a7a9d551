import { element } from '../../widget/dom.ts';
import { button } from '../controls.ts';
import { type Component, MARGIN, reachOf } from '../mixtures.ts';
import { placeAt } from '../plot.ts';

interface Field {
  name: string;
  read: (component: Component) => number;
  write: (component: Component, value: number) => void;
}

const FIELDS: Field[] = [
  { name: 'x', read: ({ mean }) => mean[0], write: ({ mean }, value) => (mean[0] = value) },
  { name: 'y', read: ({ mean }) => mean[1], write: ({ mean }, value) => (mean[1] = value) },
  { name: 'std', read: ({ std }) => std, write: (component, value) => (component.std = value) },
  { name: 'weight', read: ({ weight }) => weight, write: (component, value) => (component.weight = value) },
];

const HEADINGS = [...FIELDS.map(({ name }) => name), 'labels'];

const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-0.1, 0],
  ArrowRight: [0.1, 0],
  ArrowUp: [0, 0.1],
  ArrowDown: [0, -0.1],
};

/**
 * A table of components, and a handle on the plot for each. It edits the list that it is given, in place, and keeps
 * what was typed whether or not the engine will take it. A field that holds no number is `NaN`.
 */
export class Editor {
  readonly #rows = element('tbody');
  readonly addButton = button('Add a cluster', () => this.#add());
  readonly handles = element('div', { class: 'handles' });
  readonly table = element(
    'table',
    { 'aria-label': 'Clusters' },
    element(
      'thead',
      {},
      element('tr', {}, element('td'), ...HEADINGS.map((name) => element('th', {}, name)), element('td')),
    ),
    this.#rows,
  );
  #components: Component[] = [];
  /** Holds still during a drag, so that the plane does not slide under the pointer. */
  reach = reachOf([]);

  constructor(private readonly onEdit: () => void) {}

  /** Says which field is not a number, if one is not. The engine checks the rest. */
  get fault(): string | undefined {
    for (const [index, component] of this.#components.entries()) {
      const field = FIELDS.find(({ read }) => Number.isNaN(read(component)));
      if (field) return `${field.name} of cluster ${index + 1} must be a number`;
    }
    return undefined;
  }

  edit(components: Component[]): void {
    this.#components = components;
    this.#rows.replaceChildren();
    this.handles.replaceChildren();
    components.forEach((component, index) => this.#append(component, index + 1));
    this.#fitWindow();
  }

  #append(component: Component, number: number): void {
    const inputs = FIELDS.map((field) => {
      const input = element('input', { type: 'number', step: 'any', 'aria-label': `Cluster ${number} ${field.name}` });
      input.addEventListener('input', () => {
        field.write(component, input.valueAsNumber);
        this.#fitWindow();
        this.onEdit();
      });
      return { field, input };
    });
    const showNumbers = (): void => {
      for (const { field, input } of inputs) input.valueAsNumber = field.read(component);
    };
    showNumbers();

    const labels = element('input', { 'aria-label': `Cluster ${number} labels`, autocapitalize: 'off' });
    labels.value = component.labels.join(', ');
    labels.addEventListener('input', () => {
      component.labels = labels.value.split(',').flatMap((label) => label.trim() || []);
      this.onEdit();
    });

    const remove = button('×', () => this.#remove(component), { 'aria-label': `Remove cluster ${number}` });
    remove.disabled = this.#components.length === 1;
    const cells = [...inputs.map(({ input }) => input), labels, remove].map((control) => element('td', {}, control));
    this.#rows.append(element('tr', {}, element('th', { scope: 'row' }, `${number}`), ...cells));
    this.handles.append(this.#handle(component, number, showNumbers));
  }

  #handle(component: Component, number: number, onMove: () => void): HTMLElement {
    const name = `Move cluster ${number}, by dragging or with the arrow keys`;
    const handle = element('button', { type: 'button', 'aria-label': name }, `${number}`);
    const moveTo = (x: number, y: number): void => {
      const limit = Math.max(0, this.reach - MARGIN * (component.std || 0));
      const inside = (at: number): number => Number(Math.min(limit, Math.max(-limit, at || 0)).toFixed(2));
      component.mean = [inside(x), inside(y)];
      placeAt(handle, component.mean, this.reach);
      onMove();
      this.onEdit();
    };
    handle.addEventListener('pointerdown', ({ pointerId }) => handle.setPointerCapture(pointerId));
    handle.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
      if (!handle.hasPointerCapture(pointerId)) return;
      const { left, top, width } = this.handles.getBoundingClientRect();
      moveTo(this.reach * ((2 * (clientX - left)) / width - 1), this.reach * (1 - (2 * (clientY - top)) / width));
    });
    handle.addEventListener('keydown', (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      moveTo(component.mean[0] + arrow[0], component.mean[1] + arrow[1]);
    });
    return handle;
  }

  #fitWindow(): void {
    this.reach = reachOf(this.#components) || this.reach;
    this.handles.querySelectorAll('button').forEach((handle, index) => {
      placeAt(handle, this.#components[index]?.mean ?? [0, 0], this.reach);
    });
  }

  #add(): void {
    this.#components.push({ mean: [0, 0], std: 0.2, weight: 1, labels: [] });
    this.edit(this.#components);
    this.#rows.lastElementChild?.querySelector('input')?.focus();
    this.onEdit();
  }

  #remove(component: Component): void {
    this.#components.splice(this.#components.indexOf(component), 1);
    this.edit(this.#components);
    // The button that had the focus is gone.
    this.addButton.focus();
    this.onEdit();
  }
}
