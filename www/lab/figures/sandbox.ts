import { and, label } from '../../api/expressions.ts';
import type { Solver } from '../../api/types.ts';
import { element, withCode } from '../../widget/dom.ts';
import { button, Choice, controlRow, runAgain } from '../controls.ts';
import { flowKey, FlowPanel } from '../flow.ts';
import { BOTH, type Component, fileOf, MIXTURE_TITLES, type MixtureName, MIXTURES } from '../mixtures.ts';
import { type Figure, withMixture } from '../panel.ts';
import { Editor } from './editor.ts';

/** Far more than the most components that a mixture may have will fill. */
const MAX_FILE_BYTES = 1_000_000;

interface Draft {
  components: Component[];
  expression: string;
}

/** The engine reads the file first, so what comes back is sound. The expression joins its first two labels. */
async function readDraft(file: File): Promise<Draft> {
  if (file.size > MAX_FILE_BYTES) throw new Error('it is over 1 MB, which no mixture file is');
  const text = await file.text();
  return withMixture(text, {}, async (mixture) => {
    const { vocabulary } = mixture.info;
    const labels = vocabulary.kind === 'labels' ? vocabulary.labels : [];
    const { text: expression } = await mixture.parse(and(...labels.slice(0, 2).map(label)));
    const { components } = JSON.parse(text) as { components: (Omit<Component, 'labels'> & Partial<Component>)[] };
    return { expression, components: components.map((component) => ({ labels: [], ...component })) };
  });
}

function save(components: Component[]): void {
  const href = `data:application/json,${encodeURIComponent(fileOf(components))}`;
  element('a', { href, download: 'mixture.json' }).click();
}

/** Any mixture and any expression. Each mixture keeps its own edits while another is shown. */
export function sandbox(): Figure {
  type Name = MixtureName | 'file';
  const originals = new Map(
    Object.entries(MIXTURES).map(([name, components]) => [name, { components, expression: BOTH }]),
  );
  const drafts = new Map<Name, Draft>();

  const panel = new FlowPanel('sandbox', 'Particles that follow the summed scores of a mixture');
  const editor = new Editor(() => show(false));
  const mixture = new Choice<Name>('Mixture', MIXTURE_TITLES, showDraft);
  const solver = new Choice<Solver>('Sampler', { ancestral: 'Random', ddim: 'Smooth' }, () => show(true));
  const seed = runAgain(() => show(true));
  const expression = element('input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
  const picker = element('input', { type: 'file', accept: '.json,application/json', hidden: '' });
  const fileMessage = element('p', { role: 'alert' });
  const saveButton = button('Save file', () => save(draft().components));

  function draft(): Draft {
    const kept = drafts.get(mixture.value) ?? structuredClone(originals.get(mixture.value));
    if (!kept) throw new Error(`there is no mixture "${mixture.value}"`);
    drafts.set(mixture.value, kept);
    return kept;
  }

  function show(isAnimated: boolean): void {
    const { fault, reach } = editor;
    fileMessage.replaceChildren();
    saveButton.disabled = fault !== undefined;
    if (fault) panel.draw(() => Promise.reject(new Error(fault)));
    else panel.show({ ...structuredClone(draft()), reach, solver: solver.value, seed: seed.value }, isAnimated);
  }

  function showDraft(): void {
    expression.value = draft().expression;
    editor.edit(draft().components);
    show(true);
  }

  function reset(): void {
    drafts.delete(mixture.value);
    showDraft();
  }

  async function open(file: File | undefined): Promise<void> {
    if (!file) return;
    try {
      originals.set('file', await readDraft(file));
      mixture.offer('file', 'Your file');
      mixture.value = 'file';
      reset();
    } catch (error) {
      fileMessage.replaceChildren(`${file.name} was not opened: `, ...withCode((error as Error).message));
    }
  }

  expression.addEventListener('input', () => {
    draft().expression = expression.value;
    show(false);
  });
  picker.addEventListener('change', () => {
    void open(picker.files?.[0]);
    // Otherwise the same file, once mended, could not be picked again.
    picker.value = '';
  });

  const actions = [editor.addButton, button('Reset', reset), button('Open file', () => picker.click()), saveButton];
  const details = element(
    'details',
    { class: 'editor' },
    element('summary', {}, 'Edit the clusters'),
    element('p', {}, 'Drag a numbered handle, or type. Put commas between labels.'),
    editor.table,
    element('div', { class: 'controls' }, ...actions, picker),
  );
  editor.handles.hidden = true;
  details.addEventListener('toggle', () => (editor.handles.hidden = !details.open));
  panel.plot.root.append(editor.handles);

  const field = { root: element('label', { class: 'field' }, element('span', {}, 'Expression'), expression) };
  const solo = element('div', { class: 'solo' }, panel.root, controlRow(mixture, field, solver, seed));
  // The message goes between the two things that can cause it.
  const root = element(
    'div',
    {},
    solo,
    flowKey(),
    panel.error,
    details,
    element('div', { class: 'error' }, fileMessage),
  );
  root.addEventListener('dragover', (event) => event.preventDefault());
  root.addEventListener('drop', (event) => {
    const file = event.dataTransfer?.files[0];
    if (file) event.preventDefault();
    void open(file);
  });

  showDraft();
  return { panels: [panel], content: [root] };
}
