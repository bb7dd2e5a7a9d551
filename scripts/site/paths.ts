import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const WWW = resolve(ROOT, 'www');
export const DIST = resolve(ROOT, process.env.CONJOIN_DIST ?? 'dist');
