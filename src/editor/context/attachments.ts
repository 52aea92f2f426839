import { isAbsolute, posix } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import type { Attachment } from '../../core/prompt';
import { PROBLEMS_ID, problemsAttachment } from './problems';
import { addressOf, checkSize, documentAttachment, nameOf, rangeIn } from './text-attachments';

export { mentions } from './mentions';

/** The kinds that models take as pictures. */
const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};
const BASE64_GROWTH = 4 / 3;

/** A saved file goes as a link, which the agent reads when it needs to. */
export async function attachFile(uri: vscode.Uri): Promise<Attachment> {
  const name = nameOf(uri);
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  if (open && (open.isDirty || uri.scheme !== 'file')) return documentAttachment(open);
  const stat = uri.scheme === 'file' ? await vscode.workspace.fs.stat(uri).then(undefined, () => undefined) : undefined;
  if (!stat) throw new Failure(`There is no file ${uri.fsPath} where the agent runs.`);
  const mimeType = IMAGE_TYPES[posix.extname(name).toLowerCase()];
  if (stat.type & vscode.FileType.Directory) return { kind: 'link', name: `${name}/`, uri: addressOf(uri) };
  if (!mimeType) return { kind: 'link', name, uri: addressOf(uri) };
  checkSize(name, stat.size * BASE64_GROWTH);
  const data = Buffer.from(await vscode.workspace.fs.readFile(uri)).toString('base64');
  return { kind: 'image', name, mimeType, data, uri: addressOf(uri) };
}

/** Some language servers place a workspace symbol at its name alone. The document's outline has its body. */
async function attachSymbol(file: vscode.Uri, name: string, lines: vscode.Range): Promise<Attachment> {
  const document = await vscode.workspace.openTextDocument(file);
  const outline = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    'vscode.executeDocumentSymbolProvider',
    file,
  );
  const flat = (symbols: vscode.DocumentSymbol[] = []): vscode.DocumentSymbol[] =>
    symbols.flatMap((symbol) => [symbol, ...flat(symbol.children)]);
  const body = flat(outline).find(
    (symbol) => name.startsWith(symbol.name) && lines.contains(symbol.selectionRange.start),
  );
  return documentAttachment(document, body ? lines.union(body.range) : lines, name);
}

/** `idOrUri` is a mention's id, or the address or path of something that was dropped. */
export async function attach(idOrUri: string, cwd: string): Promise<Attachment[]> {
  if (idOrUri === PROBLEMS_ID) return [problemsAttachment(cwd)];
  if (/^https?:\/\//i.test(idOrUri)) return [{ kind: 'link', name: idOrUri, uri: idOrUri }];
  const given = isAbsolute(idOrUri) ? vscode.Uri.file(idOrUri) : vscode.Uri.parse(idOrUri);
  // A remote window's explorer names this machine's files by that scheme.
  const local = given.scheme === 'vscode-remote' ? given.with({ scheme: 'file', authority: '' }) : given;
  const file = local.with({ query: '', fragment: '' });
  const lines = rangeIn(local);
  return [await (lines && local.query ? attachSymbol(file, local.query, lines) : attachFile(file))];
}

export async function pickFiles(cwd: string): Promise<Attachment[]> {
  const options = { defaultUri: vscode.Uri.file(cwd), canSelectMany: true, title: 'Attach Files', openLabel: 'Attach' };
  return Promise.all(((await vscode.window.showOpenDialog(options)) ?? []).map(attachFile));
}
