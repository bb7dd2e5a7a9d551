// What the npm package adds to the widget's files: ES modules, their types, and the conjoin-page command.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

import { bundle } from './bundles.ts';
import { DIST, ROOT, WWW } from './paths.ts';
import { SHIPPED_MODULE, shippedSource, withoutDefaultWasm } from './shipped.ts';

const FOLDER = join(DIST, 'module');
const ENTRIES = Object.fromEntries(['api', 'widget', 'lab'].map((name) => [name, join(WWW, name, 'index.ts')]));

async function buildModules(): Promise<void> {
  await bundle({
    publicDir: false,
    build: {
      outDir: FOLDER,
      lib: { entry: ENTRIES, formats: ['es'] },
      rolldownOptions: { external: [SHIPPED_MODULE], output: { paths: { [SHIPPED_MODULE]: './shipped.js' } } },
    },
  });
  // Kept from our own bundler, which would inline the files, so that the user's finds these URLs and copies them.
  const source = shippedSource(({ path }) => `new URL(${JSON.stringify(`../${path}`)}, import.meta.url)`);
  writeFileSync(join(FOLDER, 'shipped.js'), source);
}

function buildTypes(): void {
  const { config } = ts.readConfigFile(join(WWW, 'tsconfig.json'), (path) => ts.sys.readFile(path)) as {
    config: unknown;
  };
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, WWW);
  const output = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const roots = [...Object.values(ENTRIES), join(WWW, 'engine', 'shipped.d.ts')];
  const { diagnostics } = ts
    .createProgram(roots, { ...options, ...output, rootDir: WWW, outDir: join(FOLDER, 'types') })
    .emit();
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}

async function buildCommand(): Promise<void> {
  await bundle({
    publicDir: false,
    plugins: [withoutDefaultWasm()],
    build: { outDir: FOLDER, ssr: join(ROOT, 'scripts', 'conjoin-page.ts') },
  });
}

export async function buildPackage(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  await buildModules();
  buildTypes();
  await buildCommand();
}
