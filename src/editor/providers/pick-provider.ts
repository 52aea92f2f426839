import * as vscode from 'vscode';
import type { Way } from '../../core/state';
import type { Editor } from '../editor';
import { plain } from '../messages';

export const defaultProvider = (folder: string): string | undefined =>
  vscode.workspace.getConfiguration('muster', vscode.Uri.file(folder)).get<string>('defaultProvider') || undefined;

export async function pickProvider({ catalog }: Editor, way: Way): Promise<string | undefined> {
  const rows = (await catalog.list())
    .filter(({ ways }) => ways[way])
    .map(({ id, name }) => ({ id, label: plain(name) }));
  return (await vscode.window.showQuickPick(rows, { placeHolder: 'Agent to start' }))?.id;
}
