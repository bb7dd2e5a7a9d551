// The places that the grounded method chose, and the edits that make them the visitor's own.
import type { ExpressionNode, Point, Report } from '../../api/types.ts';
import { find } from '../dom.ts';
import { refuse } from '../notice.ts';
import { requireReadable, type Snapshot } from '../state/snapshot.ts';
import type { Store } from '../state/store.ts';
import { conceptsIn, conceptText, type Edit, editing, groupOf, type Term } from '../state/terms.ts';
import { hasLayout, sampler, watchReport } from './picture.ts';

/** A place that is not in the expression. */
export interface Offer {
  /** The term that it will be. */
  term: Term;
  point: Point;
  pin: Edit;
}

/** The objects of the relations that must hold. */
function relatedIn(node: ExpressionNode): (string | undefined)[] {
  if (node.type === 'concept') return node.relation ? [node.subject?.text, node.object?.text] : [];
  if (node.type === 'weight' && node.weight > 0) return relatedIn(node.term);
  return node.type === 'and' ? node.terms.flatMap(relatedIn) : [];
}

async function offersIn(report: Report, { open: { model }, root }: Snapshot): Promise<Offer[]> {
  const related = relatedIn(await model.parse(report.expression));
  const layout = groupOf(await model.parse(report.sampled));
  const asked = conceptsIn(root);
  const typed = new Set(asked.map(({ concept }) => conceptText(concept)));
  const chosen = conceptsIn(layout).filter(({ concept }) => !typed.has(conceptText(concept)));
  return chosen.flatMap(({ term, concept: { name, point } }): Offer[] => {
    if (!point) return [];
    const isUnique = conceptsIn(layout).filter(({ concept }) => concept.name === name).length === 1;
    const own = asked.find(({ concept, isRepelled }) => concept.name === name && !concept.point && !isRepelled)?.term;
    if (isUnique && own) {
      // The place takes over from the box, which it might leave.
      const pin = editing(own.id, (pinned) => Object.assign(pinned, { body: { ...term.body }, box: undefined }));
      return [{ term: { ...term, id: own.id }, point, pin }];
    }
    const pin: Edit =
      isUnique && related.includes(name)
        ? ({ terms }) => terms.push(structuredClone(term))
        : // No words of the expression name this object alone, so the whole layout takes their place.
          (expression) => Object.assign(expression, structuredClone(layout));
    return [{ term, point, pin }];
  });
}

/** Gives the places of the picture that is showing, and none while the next is on its way. */
export function watchLayout(store: Store, show: (offers: Offer[]) => void): void {
  let latest: unknown[] = [];
  const update = (): void => {
    const [report, now] = [sampler.error ? undefined : sampler.report, store.now];
    const isCurrent = report?.expression === now.state.expression && hasLayout(report);
    const wanted = isCurrent ? [report.sampled, now.root] : [];
    if (latest[0] === wanted[0] && latest[1] === wanted[1]) return;
    latest = wanted;
    // The last frame of one model can arrive after the change to another, which does not know its words.
    const offers = isCurrent ? offersIn(report, now).catch(() => []) : Promise.resolve([]);
    void offers.then((found) => latest === wanted && show(found));
  };
  watchReport(update);
  store.watch(update);

  const keep = async (): Promise<void> => {
    const now = await store.settled();
    requireReadable(now);
    if (sampler.report?.expression === now.state.expression) await store.open({ expression: sampler.report.sampled });
  };
  find('button', 'keep-layout').addEventListener('click', () => {
    keep().catch((error: unknown) => refuse('The layout could not be kept', error));
  });
}
