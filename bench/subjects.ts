// The models that are measured.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { DIST, ROOT } from '../scripts/site/paths.ts';
import type { Site } from '../tests/browser/support/site.ts';
import type { Card } from './peer/card.ts';
import { type ModelFile, readModelFile } from './peer/model-file.ts';
import { stepGraph, type StepGraph } from './peer/network.ts';
import { type GraphForm, graphPath } from './peer/setups.ts';

export const IMPORTED = 'google/ddpm-cifar10-32';
const isShipped = (name: string): boolean => existsSync(join(ROOT, 'models', `${name}.safetensors`));
/** `conjoin convert` writes it. */
const IMPORTED_PATH = join(ROOT, 'bench', 'imported.safetensors');
export const MODELS = [...['scenes', 'storybook'].filter(isShipped), ...(existsSync(IMPORTED_PATH) ? [IMPORTED] : [])];

export class Subject {
  readonly #file: ModelFile;
  readonly #graphs = new Map<string, StepGraph>();

  /** `name` is that of a shipped model, or `IMPORTED`. */
  constructor(
    readonly name: string,
    private readonly site: Site,
  ) {
    const url = `/models/${name}.safetensors`;
    const bytes = readFileSync(name === IMPORTED ? IMPORTED_PATH : join(DIST, url));
    if (name === IMPORTED) site.file(url, bytes);
    this.#file = readModelFile(bytes, url);
  }

  get card(): Card {
    return this.#file.card;
  }

  /** The peer's graph, which the site serves from now on. */
  graph(concepts: number, form: GraphForm): StepGraph {
    const path = graphPath(this.card, concepts, form);
    const graph = this.#graphs.get(path) ?? stepGraph(this.#file, concepts, form);
    this.#graphs.set(path, graph);
    this.site.file(path, graph.bytes);
    return graph;
  }
}
