// `tsc` is TypeScript 7. The package named `typescript` is version 6, the last whose API typescript-eslint can use.
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

import { noImportCycle } from './scripts/lint/no-import-cycle.js';

export default defineConfig(globalIgnores(['dist', 'pkg', 'target', 'test-results', 'www/api/generated.ts']), {
  files: ['**/*.ts'],
  extends: [js.configs.recommended, typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  plugins: { conjoin: { rules: { 'no-import-cycle': noImportCycle } } },
  rules: {
    'conjoin/no-import-cycle': 'error',
    '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    // Playwright reads a fixture's needs from its first parameter, which must be a pattern even when it is empty.
    'no-empty-pattern': ['error', { allowObjectPatternsAsParameters: true }],
  },
});
