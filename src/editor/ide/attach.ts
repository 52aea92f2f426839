import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { FoundChat } from '../../runtimes/cdp/bridge';
import type { Editor } from '../editor';
import { windowFolders } from '../workspace';
import { pickChat } from './pick-chat';

/** The folder that the other window has open, if that is one on this machine. */
async function folderOf({ target: { workspace }, remote }: FoundChat): Promise<string | undefined> {
  if (remote || !workspace?.startsWith('/')) return undefined;
  const path = vscode.Uri.file(workspace).fsPath;
  return (await stat(path).catch(() => undefined))?.isDirectory() ? path : undefined;
}

export async function attach(editor: Editor): Promise<void> {
  const chat = await pickChat(editor, 'Attach to IDE');
  if (!chat) return;
  const { sessions, views } = editor;
  const { provider, target, windowTitle } = chat;
  const [{ parseTarget, sameWindow }] = await Promise.all([editor.runtimes.cdp(), sessions.restore()]);
  const known = sessions
    .list()
    .find(
      ({ state }) =>
        state.providerId === provider.id && state.way === 'ide' && sameWindow(parseTarget(state.target), target),
    );
  const here = windowFolders()[0]!;
  const cwd = await folderOf(chat);
  const session =
    known ??
    (await sessions.create({
      providerId: provider.id,
      way: 'ide',
      cwd: cwd ?? here,
      folder: here,
      target: JSON.stringify(target),
      agentTitle: `${provider.name} · ${cwd ? basename(cwd) : windowTitle}`,
    }));
  await views.show(session);
  if (known?.link) await known.runAction({ label: 'Try Now', name: 'ide.reconnect' });
}
