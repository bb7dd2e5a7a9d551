// The two builds that work from file://, where a page may not read any other file.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { bundle, contentsOf } from './bundles.ts';
import { packFiles, scriptTag } from './packing.ts';
import { DIST, WWW } from './paths.ts';
import { models, modules, shippedPlugin } from './shipped.ts';

let packed: string | undefined;
const packedFiles = (): string => (packed ??= packFiles([...modules, ...models]));

/** dist/conjoin-standalone.js */
export function buildStandalone(): void {
  writeFileSync(join(DIST, 'conjoin-standalone.js'), packedFiles() + readFileSync(join(DIST, 'conjoin.js'), 'utf8'));
}

/** dist/offline.html: www/index.html, with all that it loads inside it. */
export async function buildOfflinePage(): Promise<void> {
  const built = await bundle({
    plugins: [shippedPlugin('document.baseURI', './')],
    build: {
      write: false,
      assetsInlineLimit: () => true,
      cssCodeSplit: false,
      modulePreload: false,
      rolldownOptions: { input: join(WWW, 'index.html'), output: { codeSplitting: false } },
    },
  });
  const left = new Map(built.map((file) => [file.fileName, Buffer.from(contentsOf(file)).toString()]));
  const take = (name: string): string => {
    const text = left.get(name);
    if (text === undefined) throw new Error(`index.html loads ${name}, which was not built`);
    left.delete(name);
    return text;
  };
  const page = take('index.html').replace(
    /<script type="module"[^>]* src="\.\/([^"]+)"><\/script>|<link rel="stylesheet"[^>]* href="\.\/([^"]+)">|<\/body>/g,
    (tag, script?: string, style?: string) => {
      if (script) return scriptTag(take(script), 'module');
      // The files go last, so that the page shows early. A module script runs later still.
      return style ? `<style>${take(style)}</style>` : scriptTag(packedFiles()) + tag;
    },
  );
  if (left.size > 0) throw new Error(`offline.html cannot hold ${[...left.keys()].join(', ')}`);
  writeFileSync(join(DIST, 'offline.html'), page);
}
