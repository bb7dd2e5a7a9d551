// The models that are measured.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { DIST, ROOT } from '../scripts/site/paths.ts';
import type { Site } from '../tests/browser/support/site.ts';
import type { Card } from './peer/card.ts';
import { type ModelFile, readModelFile } from './peer/model-file.ts';
import { stepGraph, type StepGraph } from './peer/network.ts';
import { type GraphForm, graphPath } from './peer/setups.ts';

export const IMPORTED = 'google/ddpm-cifar10-32';
export const MODELS = ['scenes', 'storybook', IMPORTED];

/** It is downloaded and converted once. */
function importedPath(): string {
  const path = join(ROOT, 'bench', 'imported.safetensors');
  const command = ['run', '--release', '--quiet', '--', 'convert', '--model', IMPORTED, '--out', path];
  if (!existsSync(path)) execFileSync('cargo', command, { cwd: ROOT, stdio: ['ignore', 'ignore', 'inherit'] });
  return path;
}

export class Subject {
  readonly #file: ModelFile;
  readonly #graphs = new Map<string, StepGraph>();
  readonly name: string;
  private readonly site: Site;

  /** `name` is that of a shipped model, or `IMPORTED`. */
  constructor(name: string, site: Site) {
    this.name = name;
    this.site = site;
    const url = `/models/${name}.safetensors`;
    const bytes = readFileSync(name === IMPORTED ? importedPath() : join(DIST, url));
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
