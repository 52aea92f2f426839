// jsonc-parser's own `modify` reformats the lines around an edit and drops comments beside a removed value.
import { createScanner, findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import { parseJsonConfig } from '../../system/config-file';
import { beforeSpace, lineEndOf, splice, type Path, type Syntax } from './syntax';

const treeOf = (text: string) => parseTree(text, [], { allowTrailingComma: true })!;
const endOf = (node: Node) => node.offset + node.length;
const hasLines = (text: string) => /[\r\n]/.test(text);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  const line = text
    .slice(0, offset + 1)
    .split(/[\r\n]/)
    .at(-1)!;
  return /^[ \t]*/.exec(line)![0];
}

/** Adds a last member to an object or a list, in the file's own indentation, line ends and comma style. */
function addMember(text: string, container: Node, key: string | undefined, value: unknown): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const at = beforeSpace(text, close);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const inside = text.slice(container.offset, close);
  let member = ` ${label}${JSON.stringify(value)}`;
  let closing = '';
  if (!last || hasLines(inside)) {
    const lineEnd = lineEndOf(text);
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const outer = indentAt(text, container.offset);
    member = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', lineEnd + outer + unit);
    if (!hasLines(inside)) closing = lineEnd + outer;
  }
  if (!last) return splice(text, at, at, member + closing);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ',');
}

/** Gives a value to a path that has none. */
export function addJson(text: string, path: Path, value: unknown): string {
  const outerPath = path.slice(0, -1);
  const key = String(path.at(-1));
  const outer = findNodeAtLocation(treeOf(text), outerPath);
  return outer ? addMember(text, outer, key, value) : addJson(text, outerPath, { [key]: value });
}

export const json: Syntax = {
  parse: parseJsonConfig,

  append(text, path, value) {
    const list = findNodeAtLocation(treeOf(text), path);
    return list ? addMember(text, list, undefined, value) : addJson(text, path, [value]);
  },

  remove(text, path) {
    const value = findNodeAtLocation(treeOf(text), path)!;
    const member = value.parent!.type === 'property' ? value.parent! : value;
    const container = member.parent!;
    const siblings = container.children!;
    const previous = siblings[siblings.indexOf(member) - 1];
    const ownComma = commaAfter(text, member);
    let rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
    // The line break ahead of it stays if something follows on its line, which a comment above would swallow.
    const from = beforeSpace(text, member.offset);
    const sharesLine = hasLines(text.slice(from, member.offset)) && !/^[ \t]*[\r\n]/.test(rest.slice(endOf(member)));
    rest = splice(rest, sharesLine ? member.offset : from, endOf(member));
    const earlierComma = previous && ownComma === undefined ? commaAfter(text, previous) : undefined;
    if (earlierComma !== undefined) rest = splice(rest, earlierComma, earlierComma + 1);
    const opened = container.offset + 1;
    return rest.slice(0, opened) + rest.slice(opened).replace(/^\s+(?=[}\]])/, '');
  },
};
