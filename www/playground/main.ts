import '../widget/index.ts';

import { oneOf } from '../api/errors.ts';
import type { BackendChoice } from '../api/types.ts';
import { mountBuilder } from './composer/builder.ts';
import { mountEditor } from './composer/editor.ts';
import { mountPalette } from './composer/palette.ts';
import { mountSettings } from './composer/settings.ts';
import { mountExamples } from './example-row.ts';
import { OPENING } from './examples.ts';
import { mountFiles } from './files.ts';
import { comparePanel } from './inspector/compare.ts';
import { mountInspector } from './inspector/inspector.ts';
import { seedsPanel } from './inspector/seeds.ts';
import { whyPanel } from './inspector/why.ts';
import { causeOf, dismissNotice, notify, refuse } from './notice.ts';
import { mountGround } from './picture/ground.ts';
import { mountMarkers } from './picture/markers.ts';
import { mountPeek } from './picture/peek.ts';
import { finishedPicture, mountPicture, requestPicture, sampler } from './picture/picture.ts';
import { mountShare } from './share.ts';
import { Library } from './state/library.ts';
import { fromFragment } from './state/link.ts';
import type { State } from './state/state.ts';
import { type Snapshot, snapshotOf, Store } from './state/store.ts';

const BROKEN_LINK = 'This link could not be opened';

/** Lets the browser draw, and answer input, in the middle of a long job. */
const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

const stateInAddress = (): State => (location.hash === '' ? OPENING : fromFragment(location.hash));

function chosenBackend(): BackendChoice {
  try {
    return oneOf('backend', new URLSearchParams(location.search).get('backend') ?? 'auto', ['auto', 'webgpu', 'cpu']);
  } catch (error) {
    notify(`The address asks for something unknown: ${causeOf(error)}.`);
    return 'auto';
  }
}

interface Arrival {
  first: Snapshot;
  /** The link's state, if it could not be opened. */
  unopened?: State;
  /** The link's expression, if that was the trouble. */
  draft?: string;
}

/** Opens the link in the address bar, or else the first example. The widget shows the download meanwhile. */
async function arrive(library: Library): Promise<Arrival> {
  const open = (state: State): Promise<Snapshot> => {
    if (library.choices.some(({ key }) => key === state.model)) requestPicture(state);
    return snapshotOf(state, library);
  };
  let linked: State | undefined;
  try {
    linked = stateInAddress();
    return { first: await open(linked) };
  } catch (error) {
    const { name } = error as Error;
    if (['DownloadError', 'ModelError', 'PolicyError', 'DeviceError'].includes(name)) {
      // The widget gives the cause, and offers to try again.
      await finishedPicture(new AbortController().signal);
      return arrive(library);
    }
    notify(`${BROKEN_LINK}: ${causeOf(error)}`);
    if (!linked || name !== 'ExpressionError') return { first: await open(OPENING), unopened: linked };
    return { first: await open({ ...linked, expression: '' }), draft: linked.expression };
  }
}

async function start(): Promise<void> {
  const library = new Library(chosenBackend());
  sampler.backend = library.backend;
  mountPeek();
  const { first, unopened, draft } = await arrive(library);

  const store = new Store(library, first);
  store.addEventListener('change', dismissNotice);
  store.addEventListener('refusal', (event) => refuse('That cannot be done', (event as CustomEvent).detail));
  addEventListener('popstate', () => {
    store.visit(stateInAddress).then(dismissNotice, (error: unknown) => refuse(BROKEN_LINK, error));
  });

  // First, so that the others find the widget already working on the new state.
  mountPicture(store);
  mountMarkers(store);
  mountGround(store, mountPalette(store));
  await nextTask();
  mountExamples(store);
  mountBuilder(store);
  mountSettings(store);
  await nextTask();
  mountInspector(store, { why: whyPanel(), seeds: seedsPanel(store), compare: comparePanel(store) });
  mountFiles(store, unopened);
  mountShare(store);
  const type = mountEditor(store);
  if (draft !== undefined) type(draft);
  for (const waiting of document.querySelectorAll('[inert]')) waiting.removeAttribute('inert');
}

start().catch((error: unknown) => notify(`The playground could not start: ${causeOf(error)}`));
