// Gives `worker.ts?script` as the text of one classic script. Vite's own inline workers cannot use Trusted Types.
import { build, type Plugin, type Rolldown } from 'vite';

import { withoutDefaultWasm } from './shipped.ts';

const QUERY = '?script';

const scripts = new Map<string, Promise<string>>();

async function bundleWorker(entry: string): Promise<string> {
  const result = await build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    plugins: [withoutDefaultWasm()],
    build: { write: false, target: 'es2022', lib: { entry, formats: ['iife'], name: 'worker' } },
  });
  return ([result].flat() as Rolldown.RolldownOutput[]).map(({ output: [chunk] }) => chunk.code).join('');
}

export const workerScripts = (): Plugin => ({
  name: 'conjoin:worker-scripts',
  enforce: 'pre',
  async load(id) {
    if (!id.endsWith(QUERY)) return undefined;
    const script = scripts.get(id) ?? bundleWorker(id.slice(0, -QUERY.length));
    scripts.set(id, script);
    return `export default ${JSON.stringify(await script)};`;
  },
});
