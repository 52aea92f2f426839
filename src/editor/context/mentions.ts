import { join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Mention } from '../../core/protocol';
import { isInside } from '../../system/paths';
import { listFiles } from './list-files';
import { PathIndex } from './path-index';
import { PROBLEMS_ID, problemsIn } from './problems';
import { linesUri, relativePath } from './text-attachments';

const MAX_PATHS = 20;
const MAX_SYMBOLS = 8;
/** One letter matches most symbols of a project, slowly. */
const MIN_SYMBOL_QUERY = 2;
/** A language server that is still starting must not hold up the files. */
const SYMBOLS_MS = 200;
/** A listing serves one mention as it is typed. Nothing has to watch the folder, and the memory is given back. */
const KEEP_LISTING_MS = 10_000;

let listing: { cwd: string; index: Promise<PathIndex>; expiry: NodeJS.Timeout } | undefined;

function indexOf(cwd: string, afresh: boolean): Promise<PathIndex> {
  if (afresh || listing?.cwd !== cwd) {
    clearTimeout(listing?.expiry);
    const index = listFiles(cwd).then((files) => new PathIndex(files));
    listing = { cwd, index, expiry: setTimeout(() => (listing = undefined), KEEP_LISTING_MS).unref() };
  }
  listing.expiry.refresh();
  return listing.index;
}

function pathMention(cwd: string, path: string): Mention {
  const folder = posix.dirname(path);
  return {
    id: vscode.Uri.file(join(cwd, path)).toString(),
    kind: path.endsWith('/') ? 'folder' : 'file',
    label: posix.basename(path),
    description: folder === '.' ? undefined : folder,
  };
}

function openPaths(cwd: string): string[] {
  const tabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).sort((a, b) => +b.isActive - +a.isActive);
  const uris = tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : []));
  return uris.filter((uri) => uri.scheme === 'file' && isInside(cwd, uri.fsPath)).map((uri) => relativePath(cwd, uri));
}

async function symbolMentions(query: string, cwd: string): Promise<Mention[]> {
  if (query.length < MIN_SYMBOL_QUERY) return [];
  const asked = vscode.commands.executeCommand<vscode.SymbolInformation[]>(
    'vscode.executeWorkspaceSymbolProvider',
    query,
  );
  const symbols = await Promise.race([asked.then(undefined, () => []), sleep(SYMBOLS_MS, [])]);
  return symbols
    .filter(({ location }) => isInside(cwd, location.uri.fsPath))
    .slice(0, MAX_SYMBOLS)
    .map(({ name, location: { uri, range } }) => ({
      id: linesUri(uri, range).with({ query: name }).toString(),
      kind: 'symbol',
      label: name,
      description: `${relativePath(cwd, uri)}:${range.start.line + 1}`,
    }));
}

function problemMentions(query: string, cwd: string): Mention[] {
  const count = PROBLEMS_ID.startsWith(query.toLowerCase()) ? problemsIn(cwd).length : 0;
  return count
    ? [{ id: PROBLEMS_ID, kind: 'problems', label: 'Problems', description: `${count} in this folder` }]
    : [];
}

/** What `@query` may stand for. A bare `@` offers the open files at once, while the folder is being listed. */
export async function mentions(query: string, cwd: string): Promise<Mention[]> {
  const found = indexOf(cwd, !query).then((index) => index.search(query, MAX_PATHS));
  const open = query ? [] : openPaths(cwd);
  const [paths, symbols] = await Promise.all([
    open.length ? Promise.race([found, sleep(SYMBOLS_MS, [])]) : found,
    symbolMentions(query, cwd),
  ]);
  const files = [...new Set([...open, ...paths])].slice(0, MAX_PATHS).map((path) => pathMention(cwd, path));
  // What is named as typed goes ahead of paths that merely have its letters.
  const isNamed = ({ label }: Mention) => label.toLowerCase().startsWith(query.toLowerCase());
  const all = query
    ? [...problemMentions(query, cwd), ...files, ...symbols]
    : [...files, ...problemMentions(query, cwd)];
  return query.includes('/') ? all : all.sort((a, b) => +isNamed(b) - +isNamed(a));
}
