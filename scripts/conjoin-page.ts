#!/usr/bin/env node
// The package's command: one HTML file that holds the widget, a model and an expression. It runs from dist/module/.
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';

import { Engine, initSync } from '../pkg/cpu/conjoin.js';
import { readRequest } from '../www/widget/attributes.ts';
import { escapeHtml, packFiles, scriptTag } from './site/packing.ts';

const USAGE = `Write one HTML file that samples an expression, and works offline

Usage: conjoin-page EXPRESSION --model NAME|FILE --out FILE.html [OPTIONS]

Options:
  --title TEXT   The page's heading [default: the model's name]
  --seed, --steps, --guidance, --method, --solver, --corrector, --particles, --best-of, --backend, --alt
                 As the attributes of <conjoin-sampler>`;

const PASSED_ON = [
  'seed',
  'steps',
  'guidance',
  'method',
  'solver',
  'corrector',
  'particles',
  'best-of',
  'backend',
  'alt',
];
/** The name under which the page carries the model. */
const PACKED_MODEL = 'model.safetensors';

type Attributes = Record<string, string>;

const inDist = (path: string): URL => new URL(`../${path}`, import.meta.url);

function readModel(source: string): Buffer {
  const file = `${source}.safetensors`;
  return readFileSync(readdirSync(inDist('models')).includes(file) ? inDist(`models/${file}`) : source);
}

/** Throws what the page would otherwise show to its first reader. */
async function check(model: Uint8Array, attributes: Attributes): Promise<void> {
  const { expression, options } = readRequest({ getAttribute: (name) => attributes[name] ?? null });
  initSync({ module: readFileSync(inDist('conjoin-cpu.wasm')) });
  // Node has no canvas, and nothing is drawn.
  const engine = await Engine.create({ getContext: () => ({}) } as unknown as OffscreenCanvas);
  engine.loadModel(model).start(expression, options, options.seed ?? 0, 1);
}

function page(title: string, model: Uint8Array, attributes: Attributes): string {
  const modules = ['conjoin-cpu.wasm', 'conjoin-webgpu.wasm'].map((path) => ({
    path,
    bytes: readFileSync(inDist(path)),
  }));
  const code =
    packFiles([...modules, { path: PACKED_MODEL, bytes: model }]) + readFileSync(inDist('conjoin.js'), 'utf8');
  const pairs = Object.entries(attributes).map(([name, value]) => `${name}="${escapeHtml(value)}"`);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${escapeHtml(title)}</title>
<link rel="icon" href="data:,">
<style>main { max-width: 448px; margin: 2rem auto; font-family: system-ui, sans-serif; --conjoin-size: 100%; }</style>
<main>
<h1>${escapeHtml(title)}</h1>
<conjoin-sampler controls model="${PACKED_MODEL}" ${pairs.join(' ')}></conjoin-sampler>
</main>
${scriptTag(code)}
</html>
`;
}

async function main(): Promise<void> {
  const texts = Object.fromEntries(
    [...PASSED_ON, 'model', 'out', 'title'].map((name) => [name, { type: 'string' } as const]),
  );
  const { values, positionals } = parseArgs({
    options: { ...texts, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) {
    console.log(USAGE);
    return;
  }
  const { model: source, out, title, ...settings } = values as Attributes;
  const [expression, extra] = positionals;
  if (expression === undefined || source === undefined || out === undefined) {
    throw new Error(`an expression, --model and --out are all needed\n\n${USAGE}`);
  }
  if (extra !== undefined) throw new Error(`"${extra}" is one argument too many: put the expression in quotes`);
  if (!/\.html?$/i.test(out)) throw new Error(`--out must name an .html file, not "${out}"`);

  const [model, attributes] = [readModel(source), { expression, ...settings }];
  await check(model, attributes);
  const draft = `${out}.${process.pid}.tmp`;
  writeFileSync(draft, page(title ?? basename(source, '.safetensors'), model, attributes));
  renameSync(draft, out);
}

await main().catch((error: unknown) => {
  console.error(`error: ${(error as Error).message}`);
  process.exitCode = 2;
});
