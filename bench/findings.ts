// What a part of the benchmark hands back.
import { rounded } from '../www/bench/figures.ts';

export interface Target {
  measure: string;
  target: string;
  measured: string;
  isMet: boolean;
}

export interface Findings {
  title: string;
  /** How the figures were taken. */
  method: string;
  head: string[];
  rows: string[][];
  targets: Target[];
}

export const PEER = 'onnxruntime-web';

export const times = (ratio: number): string => `${rounded(ratio)}×`;
export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`;

type Show = (value: number) => string;

/** Judged on the worst of the figures. NaN meets no target. */
export function atMost(measure: string, limit: number, figures: number[], show: Show): Target {
  const worst = Math.max(...figures);
  return { measure, target: `at most ${show(limit)}`, measured: show(worst), isMet: worst <= limit };
}

export function atLeast(measure: string, limit: number, figures: number[], show: Show): Target {
  const worst = Math.min(...figures);
  return { measure, target: `at least ${show(limit)}`, measured: show(worst), isMet: worst >= limit };
}
