import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { Failure } from '../core/notice';

/** The window's folders. With none open, agents work in the home folder. */
export function windowFolders(): string[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return folders.length > 0 ? folders.map(({ uri }) => uri.fsPath) : [homedir()];
}

/** Where a new session works: the only folder, that of the file being edited, or the one that the user picks. */
export async function chooseFolder(): Promise<string | undefined> {
  const folders = windowFolders();
  if (folders.length === 1) return folders[0];
  const edited = vscode.window.activeTextEditor?.document.uri;
  const folder =
    (edited && vscode.workspace.getWorkspaceFolder(edited)) ??
    (await vscode.window.showWorkspaceFolderPick({ placeHolder: 'Folder for the agent to work in' }));
  return folder?.uri.fsPath;
}

export const defaultProvider = (folder: string): string | undefined =>
  vscode.workspace.getConfiguration('muster', vscode.Uri.file(folder)).get<string>('defaultProvider') || undefined;

export function checkTrusted(): void {
  if (vscode.workspace.isTrusted) return;
  throw new Failure('Agents do not start in Restricted Mode.', {
    detail: 'Trust this folder to start one.',
    actions: [{ label: 'Manage Workspace Trust', name: 'manage-trust' }],
  });
}
