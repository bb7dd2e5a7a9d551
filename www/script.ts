// dist/conjoin.js: the elements, and the API as the global `Conjoin`.
import * as api from './api/index.ts';
import './lab/index.ts';
import './widget/index.ts';

// A second copy of the script leaves the first in charge, so that there is still one engine.
(globalThis as { Conjoin?: typeof api }).Conjoin ??= api;
