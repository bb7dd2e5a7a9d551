// An expression as the builder shows it: groups of terms, each with its own NOT, weight and box.
import { and, at, mean, not, or, weighted, within } from '../../api/expressions.ts';
import type { Member, Parts } from '../../api/generated.ts';
import type { ExpressionNode, ObjectDescription, Point } from '../../api/types.ts';

/** To the network, an `only` or a `joint` is one concept, so its terms can have no NOT, weight or box. */
export type Join = 'and' | 'or' | 'mean' | 'only' | 'joint';

export interface Box {
  from: Point;
  to: Point;
}

export interface Concept {
  /** Its text, without the position. */
  name: string;
  point?: Point;
  /** The object that it is about, in a model of scenes. */
  subject?: Omit<ObjectDescription, 'text'>;
  /** The words that the network is told, in a model of sentences. */
  read?: string[];
  /** Whether the picture is pushed away from it. The parser says. */
  isRepelled?: boolean;
}

export interface Group {
  join: Join;
  terms: Term[];
}

export interface Term {
  /** Stays the same through the builder's edits, so that a control keeps its term. */
  id: number;
  body: Concept | Group;
  isNegated: boolean;
  weight: number;
  box?: Box;
}

let termsMade = 0;

export const newTerm = (body: Term['body'], box?: Box): Term => ({
  id: ++termsMade,
  body,
  isNegated: false,
  weight: 1,
  box,
});

export const isGroup = (body: Term['body']): body is Group => 'join' in body;

const isPlain = ({ isNegated, weight, box }: Term): boolean => !isNegated && weight === 1 && box === undefined;

export const isOneConcept = ({ join }: Group): boolean => join === 'only' || join === 'joint';

function conceptOf({ text, subject, point, members, words }: Member & Parts, isRepelled: boolean): Term['body'] {
  const read = words?.flatMap((word) => word.read?.split(' ') ?? []);
  if (!members) return { name: point && subject ? subject.text : text, point, subject, read, isRepelled };
  const terms = members.map((member) => newTerm(conceptOf(member, isRepelled)));
  return { join: text.startsWith('ONLY') ? 'only' : 'joint', terms };
}

function bodyOf(node: ExpressionNode): Term['body'] {
  if (node.type === 'concept') return conceptOf(node, node.repelled);
  // A term has room for one NOT, box and weight, in that order. Any more go on a term inside it.
  return 'terms' in node ? { join: node.type, terms: node.terms.map(termOf) } : { join: 'and', terms: [termOf(node)] };
}

function termOf(node: ExpressionNode): Term {
  const underNot = node.type === 'not' ? node.term : node;
  const underBox = underNot.type === 'box' ? underNot.term : underNot;
  return {
    ...newTerm(bodyOf(underBox.type === 'weight' ? underBox.term : underBox)),
    isNegated: node.type === 'not',
    weight: underBox.type === 'weight' ? underBox.weight : 1,
    box: underNot.type === 'box' ? { from: underNot.from, to: underNot.to } : undefined,
  };
}

export function groupOf(tree: ExpressionNode): Group {
  const term = termOf(tree);
  return isPlain(term) && isGroup(term.body) ? term.body : { join: 'and', terms: [term] };
}

export const conceptText = ({ name, point }: Concept): string => (point ? at(name, point) : name);

function termText({ body, isNegated, weight, box }: Term): string {
  let text = isGroup(body) ? groupText(body) : conceptText(body);
  if (weight !== 1) text = weighted(text, weight);
  if (box) text = within(text, box.from, box.to);
  return isNegated ? not(text) : text;
}

/** Not canonical: that is for the parser. */
export function groupText({ join, terms }: Group): string {
  const texts = terms.map(termText);
  if (join === 'only' || join === 'joint') return `${join.toUpperCase()} (${texts.join(' AND ')})`;
  return { and, or, mean }[join](...texts);
}

export interface Place {
  term: Term;
  parent: Group;
  isRepelled: boolean;
}

const isRepelled = ({ body }: Term): boolean =>
  isGroup(body) ? body.terms.every(isRepelled) : (body.isRepelled ?? false);

/** Every term, at any depth, in the order of the text. */
export const placesIn = (parent: Group): Place[] =>
  parent.terms.flatMap((term) => [
    { term, parent, isRepelled: isRepelled(term) },
    ...(isGroup(term.body) ? placesIn(term.body) : []),
  ]);

export const conceptsIn = (root: Group): (Place & { concept: Concept })[] =>
  placesIn(root).flatMap((place) => (isGroup(place.term.body) ? [] : [{ ...place, concept: place.term.body }]));

/** An edited expression, with what the parser made of it. Its terms keep their ids, unless the parser merged some. */
export function reconciled(edited: Group, tree: ExpressionNode): Group {
  const parsed = groupOf(tree);
  const [ours, theirs] = [conceptsIn(edited), conceptsIn(parsed)];
  if (ours.length !== theirs.length) return parsed;
  ours.forEach(({ concept }, index) => {
    const { read, isRepelled } = theirs[index]?.concept ?? {};
    Object.assign(concept, { read, isRepelled });
  });
  return edited;
}

/** Changes a copy of the expression in place. */
export type Edit = (root: Group) => void;

/** An edit of one term. It does nothing if an earlier edit removed the term. */
export const editing =
  (id: number, change: (term: Term, parent: Group) => void): Edit =>
  (root) => {
    const place = placesIn(root).find(({ term }) => term.id === id);
    if (place) change(place.term, place.parent);
  };

/** Asks for a concept as well as all the rest. A box goes around the same concept, if that is there without one. */
export const adding =
  (concept: Concept, box?: Box): Edit =>
  (root) => {
    if (root.join !== 'and' && (box !== undefined || !isOneConcept(root)))
      Object.assign(root, { join: 'and', terms: [newTerm({ ...root })] });
    const twin = root.terms.find((term) => !isGroup(term.body) && !term.box && conceptText(term.body) === concept.name);
    if (box && twin) twin.box = box;
    else root.terms.push(newTerm(concept, box));
  };

/** Drops empty groups, and opens those that only hold one term. */
function tidy(group: Group): void {
  group.terms = group.terms.flatMap((term) => {
    if (!isGroup(term.body)) return [term];
    tidy(term.body);
    const { terms } = term.body;
    return terms.length === 0 || (terms.length === 1 && isPlain(term) && !isOneConcept(term.body)) ? terms : [term];
  });
  if (group.terms.length < (isOneConcept(group) ? 1 : 2)) group.join = 'and';
}

export const removing =
  (isUnwanted: (term: Term) => boolean): Edit =>
  (root) => {
    for (const { term, parent } of placesIn(root)) {
      if (isUnwanted(term)) parent.terms = parent.terms.filter((other) => other !== term);
    }
    tidy(root);
  };

/** Moves a term into the group above it, or makes a group of it and the concept above. */
export const grouping = (id: number): Edit =>
  editing(id, (term, parent) => {
    const index = parent.terms.indexOf(term);
    const above = parent.terms[index - 1];
    if (above === undefined) return;
    parent.terms.splice(index, 1);
    if (isGroup(above.body)) above.body.terms.push(term);
    else parent.terms[index - 1] = newTerm({ join: parent.join === 'or' ? 'and' : 'or', terms: [above, term] });
  });

function overlap(first?: Box, second?: Box): Box | undefined {
  if (!first || !second) return first ?? second;
  const from: Point = [Math.max(first.from[0], second.from[0]), Math.max(first.from[1], second.from[1])];
  const to: Point = [Math.min(first.to[0], second.to[0]), Math.min(first.to[1], second.to[1])];
  if (from[0] >= to[0] || from[1] >= to[1]) throw new Error('a term’s box lies outside the box of its group');
  return { from, to };
}

/** The group's NOT, weight and box go to each of its terms. */
export const ungrouping = (id: number): Edit =>
  editing(id, (group, parent) => {
    if (!isGroup(group.body)) return;
    const heirs = group.body.terms.map((term) => ({
      ...term,
      isNegated: term.isNegated !== group.isNegated,
      weight: Number((term.weight * group.weight).toPrecision(7)),
      box: overlap(term.box, group.box),
    }));
    parent.terms.splice(parent.terms.indexOf(group), 1, ...heirs);
  });

/** Changes when terms come, go or move between groups, and not when their values do. */
export const outlineOf = (group: Group): string =>
  [
    isOneConcept(group),
    ...group.terms.map(({ id, body }) => (isGroup(body) ? `${id}(${outlineOf(body)})` : id)),
  ].join();
