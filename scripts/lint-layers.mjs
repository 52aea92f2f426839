// The ESLint rule that keeps each folder to the imports that the architecture allows it.
import { isBuiltin } from 'node:module';
import { dirname, relative, resolve, sep } from 'node:path';

const ROOT = resolve(import.meta.dirname, '..');
const BELOW_API = ['core', 'system', 'catalog', 'review', 'store', 'sessions'];
const MAY_IMPORT = {
  core: [],
  system: [],
  catalog: ['core', 'system'],
  runtimes: ['core', 'system', 'catalog'],
  review: ['core', 'system'],
  store: ['core', 'system'],
  sessions: ['core', 'system', 'catalog', 'review', 'store'],
  api: BELOW_API,
  editor: [...BELOW_API, 'api'],
  'webview-ui': ['core'],
};
const WITHOUT_NODE = ['core', 'webview-ui'];

/** `core`, `runtimes/acp`, `webview-ui`, `extension` and so on. */
function layerOf(file) {
  const [top, folder = '', subfolder] = relative(ROOT, file).split(sep);
  if (top !== 'src') return top;
  return folder === 'runtimes' ? `runtimes/${subfolder}` : folder.replace(/\.ts$/, '');
}

/** Why `file` may not import `specifier`, or undefined when it may. */
export function importProblem(file, specifier, typesOnly = false) {
  const from = layerOf(file);
  if (from === 'extension') return undefined;
  if (specifier === 'vscode') {
    return from === 'editor' ? undefined : 'Only src/editor and src/extension.ts may import vscode.';
  }
  if (specifier.startsWith('node:') || isBuiltin(specifier)) {
    return WITHOUT_NODE.includes(from) ? `${from} runs in browsers, so it may not import Node's modules.` : undefined;
  }
  if (!specifier.startsWith('.') || specifier.endsWith('.json')) return undefined;
  const to = layerOf(resolve(dirname(file), specifier));
  // The editor implements the interfaces that runtimes declare. Their code it gets from src/extension.ts.
  if (typesOnly && from === 'editor' && to.startsWith('runtimes/')) return undefined;
  const allowed = [from, ...(MAY_IMPORT[from.split('/')[0]] ?? [])];
  return allowed.includes(to) ? undefined : `${from} may not import ${to}, only: ${allowed.join(', ')}.`;
}

export const layers = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const check = (node, typesOnly) => {
      const message = typeof node?.value === 'string' && importProblem(context.filename, node.value, typesOnly);
      if (message) context.report({ node, message });
    };
    return {
      'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration, TSImportType': (node) =>
        check(node.source, node.importKind === 'type' || node.type === 'TSImportType'),
      'CallExpression[callee.name="require"]': (node) => check(node.arguments[0]),
    };
  },
};
