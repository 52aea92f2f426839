// Chooses and loads a provider's scripts for one version of its IDE.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Script as Syntax } from 'node:vm';
import coerce from 'semver/functions/coerce';
import satisfies from 'semver/functions/satisfies';
import { Failure, messageOf } from '../../core/notice';
import type { Provider } from '../provider';
import { loadModule } from './load-module';

export interface Script {
  /** Gives page code, or nothing if the script is not supported after all. */
  make(parameter?: unknown): unknown;
  /** Scripts in a version's folder take an object. Older ones mostly take a bare value. */
  takesObject: boolean;
}

export interface ProviderScripts {
  byName: Map<string, Script>;
  /** Set when no script folder is listed for this version. */
  warning?: string;
}

type Fields = Record<string, unknown>;
type Source = Pick<Provider, 'name' | 'manifest' | 'folder' | 'file'>;

const PLACEHOLDER = /\$\{\s*(MESSAGE|SESSION_ID|MODEL|MODE|BUTTON_TEXT|ACTION)\s*\}/g;

/** A function whose parameter is named for one value takes that value, in whatever folder it lies. */
const BARE_PARAMETER = /^[^(=]*\(?\s*\b(text|message|sessionId|title|action|model|mode)\s*(\)|=>)/;
const WITHOUT_PARAMETER = /^(webview)?(readChat|list[a-z]+|newSession|focusEditor|openPanel|stopGeneration)$/i;

const camelCase = (name: string) => name.toLowerCase().replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** Page code that is either a function of the parameters or has placeholders for them. */
function scriptOfCode(code: string): Script {
  const make = (params: Fields = {}) => {
    const filled = code.replace(PLACEHOLDER, (_, name: string) => JSON.stringify(params[camelCase(name)] ?? ''));
    const expression = filled.replace(/;\s*$/, '');
    const called = `((it) => typeof it === 'function' ? it(${JSON.stringify(params)}) : it)(\n${expression}\n)`;
    try {
      new Syntax(called);
      return called;
    } catch {
      return filled; // Several statements.
    }
  };
  return { make, takesObject: true };
}

function scriptsOf(exported: unknown, takesObject = false): [string, Script][] {
  return Object.entries(exported ?? {}).flatMap(([name, value]): [string, Script][] => {
    if (typeof value === 'function')
      return [[name, { make: value.bind(exported), takesObject: takesObject && !BARE_PARAMETER.test(String(value)) }]];
    return typeof value === 'string' ? [[name, scriptOfCode(value)]] : [];
  });
}

function scriptsInFolder(folder: string, helpers: string): [string, Script][] {
  const index = join(folder, 'scripts.js');
  if (existsSync(index)) return scriptsOf(loadModule(index, helpers), true);
  return readdirSync(folder)
    .filter((file) => file.endsWith('.js'))
    .map((file) => {
      const name = basename(file, '.js');
      const code = new TextDecoder().decode(readFileSync(join(folder, file)));
      return [name.includes('_') ? camelCase(name) : name, scriptOfCode(code)];
    });
}

/** Many providers export every script, and give null for those whose file they lack. */
function exists([name, script]: [string, Script]): boolean {
  try {
    return !WITHOUT_PARAMETER.test(name) || script.make({}) !== null;
  } catch {
    return true; // Running it says what is wrong.
  }
}

function choose({ name, manifest, folder }: Source, helpers: string, version?: string): ProviderScripts {
  const known = coerce(version);
  const applies = (range: string) => known !== null && satisfies(known, range);
  const listed = manifest.compatibility?.find(({ ideVersion }) => applies(ideVersion))?.scriptDir;
  const scriptDir = listed ?? manifest.defaultScriptDir;
  const plain = join(folder, 'scripts.js');
  let scripts = [
    ...(scriptDir ? scriptsInFolder(join(folder, scriptDir), helpers) : []),
    ...(!scriptDir && existsSync(plain) ? scriptsOf(loadModule(plain, helpers)) : []),
    ...scriptsOf(manifest.scripts),
  ];
  const patches: Fields[] = [
    ...Object.entries(manifest.versions ?? {}).flatMap(([range, patch]) => (applies(range) ? [patch] : [])),
    ...(manifest.overrides ?? []).filter(
      ({ when }) => when.version && applies(when.version) && (when.os ?? process.platform) === process.platform,
    ),
  ];
  for (const patch of patches) {
    if (typeof patch.__dir === 'string') scripts = scriptsInFolder(join(folder, patch.__dir), helpers);
    scripts.push(...scriptsOf(patch.scripts));
  }
  const unlisted = manifest.compatibility?.length && !listed && scriptDir;
  const warning = `${name} has no scripts for version ${version ?? '(unknown)'}, so those in ${scriptDir} are used.`;
  return { byName: new Map([...new Map(scripts)].filter(exists)), ...(unlisted ? { warning } : {}) };
}

/** `helpers` is the built-in `_helpers` folder, and `version` the IDE's. */
export function loadScripts(provider: Source, helpers: string, version?: string): ProviderScripts {
  try {
    return choose(provider, helpers, version);
  } catch (error) {
    throw new Failure(`The scripts of ${provider.name} did not load.`, {
      detail: `${provider.folder}: ${messageOf(error)}`,
      // A syntax error's stack starts with the file, the line and a caret.
      output: error instanceof SyntaxError ? error.stack?.split('\n\n')[0] : undefined,
    });
  }
}
