import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';

const HELPERS_PATH = /^(?:\.\.?\/)+_helpers(?:\/(.*))?$/;

/**
 * Runs a provider's CommonJS file, and the files that it requires, afresh, so that an edit needs no restart.
 * `_helpers` is always the built-in folder, wherever the provider lies.
 */
export function loadModule(
  file: string,
  helpersFolder: string,
  loaded = new Map<string, { exports: unknown }>(),
): unknown {
  const known = loaded.get(file);
  if (known) return known.exports;
  const module = { exports: {} };
  loaded.set(file, module);
  const source = new TextDecoder().decode(readFileSync(file));
  if (file.endsWith('.json')) return (module.exports = JSON.parse(source));

  const nodeRequire = createRequire(file);
  const require = (name: string): unknown => {
    if (!name.startsWith('.')) return nodeRequire(name);
    const helper = HELPERS_PATH.exec(name);
    const path = nodeRequire.resolve(helper ? join(helpersFolder, helper[1] ?? 'index.js') : name);
    return loadModule(path, helpersFolder, loaded);
  };
  const parameters = ['exports', 'require', 'module', '__filename', '__dirname'];
  compileFunction(source, parameters, { filename: file })(module.exports, require, module, file, dirname(file));
  return module.exports;
}
