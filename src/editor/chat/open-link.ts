import { homedir } from 'node:os';
import { unescape } from 'node:querystring';
import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import { linkTarget } from '../../system/link-target';

/** Files open beside the chat, not over it. */
export function codeColumn(): vscode.ViewColumn {
  const code = vscode.window.tabGroups.all.find((group) => !(group.activeTab?.input instanceof vscode.TabInputWebview));
  return code?.viewColumn ?? vscode.ViewColumn.Beside;
}

export async function openLink(link: string, cwd: string): Promise<void> {
  const target = linkTarget(link, { cwd, home: homedir(), platform: process.platform });
  if (!target) throw new Failure('Muster opens only links to web pages and files.');
  // As a string: a Uri would change the escapes in a query, such as that of a sign-in address.
  if ('url' in target) return vscode.commands.executeCommand('vscode.open', target.url);
  // A Markdown link spells a space as %20, while a plain path may hold a real percent sign.
  for (const path of new Set([target.path, unescape(target.path)])) {
    const uri = vscode.Uri.file(path);
    const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
    if (!stat) continue;
    if (stat.type & vscode.FileType.Directory) return vscode.commands.executeCommand('revealInExplorer', uri);
    const at = target.line ? new vscode.Position(target.line - 1, Math.max(0, (target.column ?? 1) - 1)) : undefined;
    const options: vscode.TextDocumentShowOptions = {
      viewColumn: codeColumn(),
      selection: at && new vscode.Range(at, at),
    };
    return vscode.commands.executeCommand('vscode.open', uri, options);
  }
  throw new Failure(`There is no file ${target.path}.`);
}
