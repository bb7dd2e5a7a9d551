import { resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const WWW = resolve(ROOT, 'www');
export const DIST = resolve(ROOT, process.env.CONJOIN_DIST ?? 'dist');
