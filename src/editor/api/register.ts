import * as vscode from 'vscode';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import type { ApiSwitch } from './api-switch';

export function register(editor: Editor): void {
  let loaded: Promise<ApiSwitch> | undefined;
  const api = () => (loaded ??= import('./api-switch').then(({ ApiSwitch }) => new ApiSwitch(editor)));
  const follow = () => {
    const enabled = vscode.workspace.getConfiguration('muster.api').get('enabled') === true;
    if (loaded || (enabled && vscode.workspace.isTrusted)) void api().then((it) => it.follow());
  };
  editor.context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('muster.api') && follow()),
    vscode.workspace.onDidChangeWorkspaceFolders(follow),
    vscode.workspace.onDidGrantWorkspaceTrust(follow),
  );
  // Not within activation, which every other extension waits behind.
  setImmediate(follow);

  for (const name of ['openDashboard', 'showDashboardCode', 'replaceApiToken'] as const) {
    addCommand(editor, `muster.${name}`, async () => (await import('./api-commands'))[name](await api()));
  }
}
