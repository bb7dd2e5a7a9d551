import { oneOf } from '../api/errors.ts';
import type { BackendChoice } from '../api/types.ts';
import { define } from '../widget/dom.ts';
import { ConjoinSampler } from '../widget/sampler.ts';
import { mountBuilder } from './composer/builder.ts';
import { mountEditor } from './composer/editor.ts';
import { mountPalette } from './composer/palettes/index.ts';
import { mountSettings } from './composer/settings.ts';
import { OPENING } from './examples/index.ts';
import { mountExamples } from './examples/row.ts';
import { mountExport } from './export/dialog.ts';
import { BROKEN_LINK, mountFiles } from './files.ts';
import { comparePanel } from './inspector/compare.ts';
import { mountInspector } from './inspector/inspector.ts';
import { seedsPanel } from './inspector/seeds.ts';
import { whyPanel } from './inspector/why.ts';
import { causeOf, dismissNotice, notify, refuse } from './notice.ts';
import { modelFor, Opener, snapshotIn } from './opener.ts';
import { mountGround } from './picture/ground.ts';
import { mountMarkers } from './picture/markers.ts';
import { mountPeek } from './picture/peek.ts';
import { mountPicture, requestPicture, sampler } from './picture/picture.ts';
import { mountShare } from './share.ts';
import { entryInAddress } from './state/address.ts';
import { Library } from './state/library.ts';
import { fromFragment, type Link } from './state/link.ts';
import type { Snapshot } from './state/snapshot.ts';
import { Store } from './state/store.ts';
import { guardDoubleClicks, mountUndo } from './undo.ts';

/** Lets the browser draw, and answer input, in the middle of a long job. */
const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

const isAboutLink = (error: unknown): boolean =>
  !['DownloadError', 'ModelError', 'PolicyError', 'DeviceError'].includes((error as Error).name);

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
  link?: Link;
  /** Why the link could not be opened. */
  problem?: string;
}

/** Opens the link in the address bar, or else the first example. The widget shows the download meanwhile. */
async function arrive(library: Library): Promise<Arrival> {
  const open = async (link: Link, unread?: string): Promise<Snapshot> => {
    if (library.choices.some(({ key }) => key === link.state.model)) requestPicture(link.state);
    return snapshotIn(link, await modelFor(link, library), unread);
  };
  const { fragment, unread } = entryInAddress();
  let link: Link | undefined;
  const fallBack = async (error: unknown): Promise<Arrival> => {
    if (!isAboutLink(error)) throw error;
    const problem = `${BROKEN_LINK}: ${causeOf(error)}`;
    if (!link || (error as Error).name !== 'ExpressionError')
      return { first: await open({ state: OPENING }), link, problem };
    return { first: await open({ state: { ...link.state, expression: '' } }, link.state.expression), link, problem };
  };
  const follow = async (): Promise<Arrival> => {
    link = fragment === '' ? { state: OPENING } : fromFragment(fragment);
    return { first: await open(link, unread), link };
  };
  try {
    return await follow().catch(fallBack);
  } catch (error) {
    if (isAboutLink(error)) throw error;
    // The widget gives the cause, and offers to try again.
    await new Promise((resolve) => sampler.addEventListener('done', resolve, { once: true }));
    return arrive(library);
  }
}

/** After the task that starts the worker, which is long enough. */
async function showWidget(): Promise<void> {
  await nextTask();
  define('conjoin-sampler', ConjoinSampler);
  mountPeek();
}

/** A part in each frame, while the model is on its way. */
async function layOutTheRest(): Promise<void> {
  for (const part of document.querySelectorAll('.postponed')) {
    await new Promise(requestAnimationFrame);
    await nextTask();
    part.classList.remove('postponed');
  }
}

async function start(): Promise<void> {
  // The page's first layout comes in the task that ran this script.
  await nextTask();
  const library = new Library(chosenBackend());
  sampler.backend = library.backend;
  void layOutTheRest();
  const [{ first, link, problem }] = await Promise.all([arrive(library), showWidget()]);

  const store = new Store(library, first);
  const opener = new Opener(store);
  const news = link && opener.noteLink(link);
  if (problem) notify(problem);
  else if (news) notify(news, 'news');
  store.addEventListener('change', dismissNotice);
  store.addEventListener('refusal', (event) => refuse('That cannot be done', (event as CustomEvent).detail));

  // First, so that the others find the widget already working on the new state.
  mountPicture(store);
  mountFiles(store, opener);
  mountMarkers(store);
  const palette = mountPalette(store);
  mountGround(store, () => palette().chosen());
  await nextTask();
  mountExamples(store);
  mountBuilder(store);
  mountSettings(store);
  await nextTask();
  const [why, seeds] = [whyPanel(), seedsPanel(store)];
  mountInspector(store, { why, seeds, compare: comparePanel(store) });
  mountShare(store);
  mountExport(store, () => ({ seeds: seeds.seeds(), progress: why.progress() }));
  mountEditor(store, () => palette().words);
  mountUndo(store);
  guardDoubleClicks();
  for (const waiting of document.querySelectorAll('[inert]')) waiting.removeAttribute('inert');
}

start().catch((error: unknown) => notify(`The playground could not start: ${causeOf(error)}`));
