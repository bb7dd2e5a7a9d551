// How busy each of the page's engines is.
import type { Seat } from './engine.ts';

/** The unfinished pictures of all the page's models, and where each runs. */
export const running = new Map<number, Seat>();

const loadOf = (seat: Seat): number => [...running.values()].filter((it) => it === seat).length;

export const isIdle = (seat: Seat): boolean => loadOf(seat) === 0;

/** The CPU engine with the least to do. Of equals it is the first, so that another starts only when there is work for it. */
export function freestSeat(seats: number): number {
  const loads = Array.from({ length: seats }, (_, seat) => loadOf(seat));
  return loads.indexOf(Math.min(...loads));
}
