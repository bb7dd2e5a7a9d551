// The two builds that work from file://, where a page may not read any other file.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { packFiles, scriptTag } from '../../node/packing.ts';
import { bundle, contentsOf } from './bundles.ts';
import { DIST, WWW } from './paths.ts';
import { shippedFiles, shippedPlugin } from './shipped.ts';

let packed: string | undefined;
const packedFiles = (): string => (packed ??= packFiles(shippedFiles));

/** dist/conjoin-standalone.js */
export function buildStandalone(): void {
  writeFileSync(join(DIST, 'conjoin-standalone.js'), packedFiles() + readFileSync(join(DIST, 'conjoin.js'), 'utf8'));
}

/** In the one file, a page is named by the query. The bench is left out, since it times downloads. */
const withOfflineLinks = (page: string): string =>
  page
    .replaceAll('href="./index.html', 'href="?')
    .replaceAll('href="./lab.html', 'href="?page=lab')
    .replace(/<a [^>]*href="\.\/bench\.html"[^>]*>[^<]*<\/a>/g, '');

/** A page of www/, with its script and its styles inside it. */
async function inlined(page: string): Promise<string> {
  const built = await bundle({
    plugins: [shippedPlugin('document.baseURI', './')],
    build: {
      write: false,
      assetsInlineLimit: () => true,
      cssCodeSplit: false,
      modulePreload: false,
      rolldownOptions: { input: join(WWW, page), output: { codeSplitting: false } },
    },
  });
  const left = new Map(built.map((file) => [file.fileName, Buffer.from(contentsOf(file)).toString()]));
  const take = (name: string): string => {
    const text = left.get(name);
    if (text === undefined) throw new Error(`${page} loads ${name}, which was not built`);
    left.delete(name);
    return text;
  };
  const whole = withOfflineLinks(take(page)).replace(
    /<script type="module"[^>]* src="\.\/([^"]+)"><\/script>|<link rel="stylesheet"[^>]* href="\.\/([^"]+)">/g,
    (_, script: string | undefined, style: string) =>
      script ? scriptTag(take(script), 'module') : `<style>${take(style)}</style>`,
  );
  if (left.size > 0) throw new Error(`offline.html cannot hold ${[...left.keys()].join(', ')}`);
  return whole;
}

/** dist/offline.html: the playground, and with `?page=lab` the lab. They share one copy of the modules and models. */
export async function buildOfflinePage(): Promise<void> {
  const [playground, lab] = [JSON.stringify(await inlined('index.html')), JSON.stringify(await inlined('lab.html'))];
  const page = [
    '<!doctype html><meta charset="utf-8">',
    scriptTag(`document.write(new URLSearchParams(location.search).get('page') === 'lab' ? ${lab} : ${playground});`),
    '<noscript>Conjoin needs JavaScript, which is switched off.</noscript>',
    // The files go last, so that the page shows early. Its module script runs later still.
    scriptTag(packedFiles()),
  ];
  writeFileSync(join(DIST, 'offline.html'), page.join('\n'));
}
