import { isDeepStrictEqual } from 'node:util';
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { isRecord } from '../../core/is-record';
import { beforeSpace, lineEndOf, splice, type Path, type Syntax } from './syntax';

export const tomlKey = (key: string | number): string =>
  /^[\w-]+$/.test(String(key)) ? String(key) : JSON.stringify(key);

const pairsOf = (table: object) =>
  Object.entries(table).flatMap(([key, value]) =>
    value === undefined ? [] : [`${tomlKey(key)} = ${tomlValue(value)}`],
  );

/** On one line. JSON's strings, numbers and booleans are TOML's too. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(', ')}]`;
  return isRecord(value) ? `{ ${pairsOf(value).join(', ')} }` : JSON.stringify(value);
}

type Holder = AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;

/** Every table, pair and list element with the path that it defines, outer ones first. */
function nodesOf(text: string): [Path, Holder][] {
  const visit = (node: Holder, outer: Path): [Path, Holder][] => {
    if (node.type === 'TOMLTable') {
      return [[node.resolvedKey, node], ...node.body.flatMap((pair) => visit(pair, node.resolvedKey))];
    }
    if (node.type === 'TOMLKeyValue') return visit(node.value, [...outer, ...getStaticTOMLValue(node.key)]);
    const inner =
      node.type === 'TOMLArray'
        ? node.elements.flatMap((element, index) => visit(element, [...outer, index]))
        : node.type === 'TOMLInlineTable'
          ? node.body.flatMap((pair) => visit(pair, outer))
          : [];
    return [[outer, node], ...inner];
  };
  return parseTOML(text).body[0].body.flatMap((node) => visit(node, []));
}

export const toml: Syntax = {
  async parse(text) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new SyntaxError(`${error.message.toLowerCase()} at line ${error.lineNumber}, column ${error.column + 1}`, {
        cause: error,
      });
    }
  },

  append(text, path, value) {
    const list = nodesOf(text).find(([at]) => isDeepStrictEqual(at, path))?.[1];
    if (list?.type === 'TOMLArray') {
      // A list that is written inline, such as `hooks = []`, cannot be continued by tables.
      const last = list.elements.at(-1);
      const at = last?.range[1] ?? list.range[0] + 1;
      return splice(text, at, at, `${last ? ', ' : ''}${tomlValue(value)}`);
    }
    const lineEnd = lineEndOf(text);
    const table = [`[[${path.map(tomlKey).join('.')}]]`, ...pairsOf(value as object)].join(lineEnd);
    const at = beforeSpace(text, text.length);
    return at ? splice(text, at, at, lineEnd + lineEnd + table) : table + lineEnd;
  },

  remove(text, path) {
    const within = nodesOf(text).filter(([at]) => isDeepStrictEqual(at.slice(0, path.length), path));
    const node = within[0]?.[1];
    if (node?.parent.type === 'TOMLArray') {
      const siblings: Holder[] = node.parent.elements;
      const previous = siblings[siblings.indexOf(node) - 1];
      const [from, to] = node.range;
      if (previous && text.slice(previous.range[1], from).trim() === ',') return splice(text, previous.range[1], to);
      return text.slice(0, from) + text.slice(to).replace(/^\s*, ?/, '');
    }
    // An inline list that is now empty was the user's, and stays.
    const tables = within.flatMap(([, holder]) => (holder.type === 'TOMLTable' ? [holder.range] : []));
    return tables.reduceRight((rest, [from, to]) => {
      const start = beforeSpace(rest, from);
      return start ? splice(rest, start, to) : rest.slice(to).trimStart();
    }, text);
  },
};
