import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { layers } from './scripts/lint-layers.mjs';

const SOURCE = ['src/**/*.ts', 'webview-ui/**/*.{ts,tsx}'];

/** VS Code reads markup in the text that these are given. Each is called only where that text is made plain. */
const MARKUP_SINKS = {
  'src/editor/messages.ts': [
    ...['showInformationMessage', 'showWarningMessage', 'showErrorMessage', 'withProgress'],
    ...['showQuickPick', 'showInputBox', 'createInputBox'],
  ],
  'src/editor/{history/search-picker,providers/pick-provider}.ts': ['createQuickPick'],
  'src/editor/terminal/{run-in-terminal,terminal-tab}.ts': ['createTerminal'],
  'src/editor/review/inline-review.ts': ['MarkdownString'],
};

const sinksOutside = (allowed) => ({
  'no-restricted-properties': [
    'error',
    ...Object.entries(MARKUP_SINKS).flatMap(([files, names]) =>
      files === allowed
        ? []
        : names.map((property) => ({ property, message: `It reads markup. Only ${files} may use it.` })),
    ),
  ],
});

export default defineConfig(
  globalIgnores(['dist', 'test-results', '.vscode-test', 'test/fixtures/recordings']),
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-control-regex': 'off', // Terminal output is made of control characters.
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: SOURCE,
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { muster: { rules: { layers } } },
    rules: { 'muster/layers': 'error', '@typescript-eslint/no-floating-promises': 'error' },
  },
  {
    files: ['src/**/*.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ImportExpression[source.value=/^(?!\\.|node:|node-pty$|jsonc-parser$|diff$|write-file-atomic$)/]',
          message:
            'Import a package statically, from a file that is itself loaded with import(): in the split bundle a CommonJS package has no named exports.',
        },
      ],
    },
  },
  { files: ['src/**/*.ts'], rules: sinksOutside() },
  ...Object.keys(MARKUP_SINKS).map((files) => ({ files: [files], rules: sinksOutside(files) })),
  {
    files: ['webview-ui/**/*.{ts,tsx}'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInnerHTML|(inner|outer|insertAdjacent)HTML|setHTMLUnsafe|srcdoc|createContextualFragment)$/]',
          message: 'A page never reads text as HTML.',
        },
      ],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  { files: ['**/*.{js,cjs}'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['providers/**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.browser } },
);
