// Builders for an expression's text. They check nothing: `Model.parse` does, and gives the canonical form.
import { ConjoinError } from './errors.ts';
import type { Expression, ExpressionNode, Point, Relation } from './types.ts';

export function textOf(term: Expression): string {
  const text = typeof term === 'string' ? term : (term as Partial<ExpressionNode> | undefined)?.text;
  if (typeof text === 'string') return text;
  throw new ConjoinError('ExpressionError', `an expression is a text, or a tree from \`parse\`, not ${typeof term}`);
}

const group = (term: Expression): string => `(${textOf(term)})`;

/** Quotes a label, so that any word can be one. */
export const label = (name: string): string => `"${name.replace(/["\\]/g, '\\$&')}"`;
export const at = (object: string, centre: Point): string => `${object} at (${centre.join(', ')})`;
export const related = (subject: string, relation: Relation, object: string): string =>
  `${subject} ${relation} ${object}`;

export const and = (...terms: Expression[]): string => terms.map(group).join(' AND ');
export const or = (...terms: Expression[]): string => terms.map(group).join(' OR ');
export const mean = (...terms: Expression[]): string => `MEAN(${terms.map(textOf).join(', ')})`;
export const not = (term: Expression): string => `NOT ${group(term)}`;
export const weighted = (term: Expression, weight: number): string => `${group(term)} :${weight}`;
export const within = (term: Expression, from: Point, to: Point): string =>
  `${group(term)} IN (${[...from, ...to].join(', ')})`;
