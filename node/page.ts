// `conjoin page`: one HTML file that holds the widget, a model and an expression. It runs from dist/module/.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { modules } from 'virtual:shipped';

import { loadModel } from '../www/api/index.ts';
import { type Command, type Flags, requestOf, SAMPLING_FLAGS, SAMPLING_USAGE, writeWhole } from './command.ts';
import { escapeHtml, packFiles, scriptTag } from './packing.ts';
import { bytesOf, CLASS_FLAGS, CLASS_USAGE, companionSources, sourceOf } from './sources.ts';

/** The name under which the page carries the model. */
const PACKED_MODEL = 'model.safetensors';

const inDist = (path: string): URL => new URL(/* @vite-ignore */ `../${path}`, import.meta.url);

type Files = Record<string, Uint8Array>;

/** Throws what the page would otherwise show to its first reader. */
async function check(file: Uint8Array, companions: Files, attributes: Flags): Promise<void> {
  const { expression, options } = requestOf(attributes);
  const model = await loadModel(file, { with: companions });
  const sampling = model.sample(expression, { ...options, stepsPerFrame: 1 });
  await sampling[Symbol.asyncIterator]().next();
  model.dispose();
}

function html(title: string, model: Uint8Array, companions: Files, settings: Flags): string {
  const files = Object.values(modules).map(({ path }) => ({ path, bytes: readFileSync(inDist(path)) }));
  const others = Object.entries(companions).map(([name, bytes], index) => ({
    name,
    path: `${index}.safetensors`,
    bytes,
  }));
  const packed = packFiles([...files, ...others, { path: PACKED_MODEL, bytes: model }]);
  const code = packed + readFileSync(inDist('conjoin.js'), 'utf8');
  const named = others.map(({ name, path }) => `${name}=${path}`).join(' ');
  const attributes = named ? { with: named, ...settings } : settings;
  const pairs = Object.entries(attributes).map(([name, value = '']) => `${name}="${escapeHtml(value)}"`);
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

export const page: Command = {
  usage: `Write one HTML file that samples an expression, and works offline

Usage: conjoin page EXPRESSION --model NAME|FILE|DIR|URL --out FILE.html [OPTIONS]

Options:
  --title TEXT   The page's heading [default: the model's name]
  --backend, --alt
${CLASS_USAGE}
${SAMPLING_USAGE}`,
  flags: ['title', 'backend', 'alt', ...CLASS_FLAGS, ...SAMPLING_FLAGS],
  list: 'with',
  takesExpression: true,

  async run({ expression, out, flags: { model: source, title, 'null-class': nullClass, labels, ...settings }, list }) {
    if (source === undefined) throw new Error(`--model is needed\n\n${this.usage}`);
    if (!/\.html?$/i.test(out)) throw new Error(`--out must name an .html file, not "${out}"`);
    const model = await bytesOf(sourceOf(source, { 'null-class': nullClass, labels }));
    const [companions, attributes] = [{} as Files, { expression, ...settings }];
    for (const [name, other] of Object.entries(companionSources(list))) companions[name] = await bytesOf(other);
    await check(model, companions, attributes);
    writeWhole(out, html(title ?? basename(source, '.safetensors'), model, companions, attributes));
  },
};
