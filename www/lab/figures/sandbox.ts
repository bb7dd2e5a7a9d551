import type { Solver } from '../../api/types.ts';
import { element } from '../../widget/dom.ts';
import { download } from '../../saving/download.ts';
import { button, Choice, controlRow, type Controls } from '../controls.ts';
import type { Figure } from '../figure.ts';
import { FlowPanel } from '../flow.ts';
import { Key } from '../key.ts';
import { causeOf, Message } from '../message.ts';
import { MIXTURE_TITLES, reachOf, USUAL_REACH } from '../mixtures.ts';
import { solo } from '../panel.ts';
import { componentOf, faultOf, readDraft, type Row, rowOf, writeDraft } from '../sandbox/draft.ts';
import { Editor, onTyping, showText } from '../sandbox/editor.ts';
import { Handles } from '../sandbox/handles.ts';
import { type DraftName, type Gesture, Workspace } from '../sandbox/workspace.ts';

const NEW_ROW = rowOf({ mean: [0, 0], std: 0.2, weight: 1, labels: [] });
const HELP =
  'Drag a numbered handle, or type. A cluster’s centre is x and y, std is its spread (a standard deviation), and ' +
  'weight is how common it is. Put commas between labels.';
const NOT_STORED = 'This browser will not keep your edits over a reload. Save them to a file.';

/** Any mixture and any expression. */
export function sandbox(controls: Controls): Figure {
  const workspace = new Workspace(controls.address, show);
  const panel = new FlowPanel('sandbox', 'Particles that follow the summed scores of a mixture');
  const key = new Key(panel.key);
  const fileMessage = new Message();
  /** Holds still during a drag, so that the plane does not slide under the pointer. */
  let reach = USUAL_REACH;

  const mixture = new Choice<DraftName>('Mixture', { ...MIXTURE_TITLES, file: 'Your file' }, () =>
    workspace.choose(mixture.value),
  );
  const expression = element('input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
  const field = element('div', { class: 'field' }, element('label', {}, element('span', {}, 'Expression'), expression));
  controls.note(mixture.root, () => `${mixture.condition}${workspace.isEdited ? ', edited' : ''}`);
  controls.note(field, () => `Expression: ${expression.value || 'none'}`);
  const solver = controls.choice<Solver>('Steps', { ancestral: 'Random', ddim: 'Smooth' }, () => show(true));
  const seed = controls.runAgain(() => show(true));
  onTyping(expression, (text, gesture) => workspace.edit({ expression: text }, gesture));

  function editRow(index: number, change: Partial<Row>, gesture: Gesture): void {
    workspace.edit(
      { rows: workspace.draft.rows.map((row, at) => (at === index ? { ...row, ...change } : row)) },
      gesture,
    );
  }

  const handles = new Handles({
    onMove: (index, [x, y], gesture) => editRow(index, { x: `${x}`, y: `${y}` }, gesture),
    onDrop: () => reach !== reachOf(workspace.draft.rows.map(componentOf)) && show(false),
  });
  const editor = new Editor({
    onType: editRow,
    onRemove(index) {
      // The button that has the focus may be about to go.
      add.focus({ preventScroll: true });
      workspace.edit({ rows: workspace.draft.rows.toSpliced(index, 1) });
    },
  });
  const add = button('Add a cluster', () => {
    workspace.edit({ rows: [...workspace.draft.rows, NEW_ROW] });
    editor.focus(workspace.draft.rows.length - 1);
  });
  const undo = button('Undo', () => workspace.undo(), { repeats: true });
  const redo = button('Redo', () => workspace.redo(), { repeats: true });

  function show(isAnimated: boolean): void {
    const { draft } = workspace;
    const [components, fault] = [draft.rows.map(componentOf), faultOf(draft)];
    if (!handles.isDragging && !fault) reach = reachOf(components);
    mixture.setOffered('file', workspace.hasFile);
    mixture.value = workspace.chosen;
    showText(expression, draft.expression);
    editor.show(draft.rows);
    handles.show(
      components.map(({ mean }) => mean),
      reach,
    );
    // Unlike `disabled`, this lets them keep the focus.
    [undo.ariaDisabled, redo.ariaDisabled] = [`${!workspace.canUndo}`, `${!workspace.canRedo}`];
    fileMessage.show(workspace.isStored ? '' : NOT_STORED);
    placeMessage();
    const flow = { components, expression: draft.expression, reach, solver: solver.value, seed: seed.value };
    if (fault) panel.draw(() => Promise.reject(fault));
    else panel.show(flow, isAnimated);
  }

  /** An error appears where the visitor is working, since on a phone nothing else is in view. */
  function placeMessage(): void {
    const { root: message } = panel.message;
    if (editor.annotate(message)) return;
    const home = details.matches(':focus-within') && details.open ? actions : field;
    if (message.parentNode !== home) home.append(message);
  }

  function open(file: File | undefined): void {
    if (!file) return;
    readDraft(file).then(
      (draft) => workspace.open(draft),
      (error: unknown) => refuse(`${file.name} was not opened`, error),
    );
  }

  function save(): void {
    writeDraft(workspace.draft).then(
      (file) => download(file, 'mixture.json'),
      (error: unknown) => refuse('The file was not saved', error),
    );
  }

  function refuse(what: string, error: unknown): void {
    details.open = true;
    fileMessage.show(`${what}: ${causeOf(error)}`);
    fileMessage.root.scrollIntoView({ block: 'nearest' });
  }

  const picker = element('input', { type: 'file', accept: '.json,application/json', hidden: '' });
  picker.addEventListener('change', () => {
    open(picker.files?.[0]);
    // Otherwise the same file, once mended, could not be picked again.
    picker.value = '';
  });
  const reset = button('Reset', () => workspace.reset());
  const files = [button('Open file', () => picker.click()), button('Save file', save), picker];
  // Above the table, so that none of them slides under the pointer when a line comes or goes.
  const actions = element('div', {}, element('div', { class: 'controls' }, add, undo, redo, reset, ...files));
  const details = element(
    'details',
    { class: 'editor' },
    element('summary', {}, 'Edit the clusters'),
    element('p', {}, HELP),
    actions,
    fileMessage.root,
    editor.root,
  );
  handles.root.hidden = true;
  details.addEventListener('toggle', () => {
    handles.root.hidden = !details.open;
    placeMessage();
  });
  panel.plot.root.append(handles.root);

  const root = element('div', {}, solo(panel, controlRow(mixture, { root: field }, solver, seed)), key.root, details);
  root.addEventListener('dragover', (event) => event.preventDefault());
  root.addEventListener('drop', (event) => {
    const file = event.dataTransfer?.files[0];
    if (file) event.preventDefault();
    open(file);
  });
  root.addEventListener('keydown', (event) => {
    const letter = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !['z', 'y'].includes(letter)) return;
    event.preventDefault();
    event.stopPropagation();
    if (letter === 'y' || event.shiftKey) workspace.redo();
    else workspace.undo();
  });

  show(true);
  return { panels: [panel], key, content: [root], connect: (signal) => workspace.follow(signal) };
}
