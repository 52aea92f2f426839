import { Linter } from 'eslint';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import ts from 'typescript-eslint';
import { layers } from '../../../scripts/lint-layers.mjs';
import { extensionRoot } from '../../support/built';

function problems(file, code) {
  const config = {
    files: ['**/*.ts'],
    languageOptions: { parser: ts.parser },
    plugins: { muster: { rules: { layers } } },
    rules: { 'muster/layers': 'error' },
  };
  const linter = new Linter({ cwd: extensionRoot });
  return linter.verify(code, config as any, join(extensionRoot, file)).map((problem) => problem.ruleId);
}

describe('the import rule', () => {
  for (const [file, specifier, allowed] of [
    ['src/core/a.ts', './b', true],
    ['src/core/a.ts', 'node:fs', false],
    ['src/core/a.ts', 'path', false],
    ['src/system/a.ts', '../core/b', false],
    ['src/runtimes/acp/a.ts', '../../catalog/b', true],
    ['src/runtimes/acp/deep/a.ts', '../b', true],
    ['src/runtimes/acp/a.ts', '../pty/b', false],
    ['src/sessions/review/a.ts', '../../review/b', true],
    ['src/sessions/a.ts', 'vscode', false],
    ['src/api/a.ts', '../editor/b', false],
    ['src/editor/a.ts', 'vscode', true],
    ['src/sessions/a.ts', '../runtimes/acp/b', false],
    ['src/extension.ts', './runtimes/acp/b', true],
    ['webview-ui/chat/a.ts', '../../src/core/b', true],
    ['webview-ui/chat/a.ts', '../../src/sessions/b', false],
  ] as const) {
    it(`${allowed ? 'lets' : 'does not let'} ${file} import ${specifier}, in any form`, () => {
      for (const code of [
        `import { x } from '${specifier}';`,
        `import type { X } from '${specifier}';`,
        `export * from '${specifier}';`,
        `export { x } from '${specifier}';`,
        `await import('${specifier}');`,
        `type X = import('${specifier}').X;`,
        `require('${specifier}');`,
      ]) {
        assert.deepEqual(problems(file, code), allowed ? [] : ['muster/layers'], code);
      }
    });
  }

  it("lets the editor import a runtime's types, and not its code", () => {
    const importing = (code) => problems('src/editor/a.ts', code.replace('B', "'../runtimes/acp/b'"));
    assert.deepEqual(['import type { X } from B;', 'type X = typeof import(B);'].flatMap(importing), []);
    assert.deepEqual(['import { x } from B;', 'await import(B);'].flatMap(importing), [
      'muster/layers',
      'muster/layers',
    ]);
  });
});
