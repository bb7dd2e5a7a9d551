// An ESLint rule against files that import each other in a circle. Unlike `import/no-cycle`, it counts imports of types.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

/** A query, as in `worker.ts?script`, asks for a file's text, which is no import of its code. */
const isOwnCode = (specifier) => /^\..*\.ts$/.test(specifier);

const importsByFile = new Map();

function importsOf(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = ts.preProcessFile(existsSync(file) ? readFileSync(file, 'utf8') : '');
    const specifiers = importedFiles.map(({ fileName }) => fileName).filter(isOwnCode);
    importsByFile.set(
      file,
      specifiers.map((specifier) => resolve(dirname(file), specifier)),
    );
  }
  return importsByFile.get(file);
}

/** The shortest chain of imports from one file to another, if there is one. */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, path] of chains) {
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...path, next]);
  }
  return chains.get(to);
}

export const noImportCycle = {
  meta: { type: 'problem', messages: { cycle: 'This import leads back here: {{files}}' } },
  create: (context) => ({
    'ImportDeclaration, ExportAllDeclaration, ExportNamedDeclaration[source]'({ source }) {
      if (!isOwnCode(source.value)) return;
      const files = chain(resolve(dirname(context.filename), source.value), context.filename);
      const data = { files: files?.map((file) => relative(context.cwd, file)).join(' → ') };
      if (files) context.report({ node: source, messageId: 'cycle', data });
    },
  }),
};
