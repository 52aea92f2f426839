import * as vscode from 'vscode';
import { titleOf, type SessionSummary } from '../../core/state';
import type { Session } from '../../sessions/session';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { ask, askText, inform } from '../messages';
import { checkTrusted, chooseFolder, defaultProvider } from '../workspace';
import { pickSession, sessionFor } from './pick-session';

/** With `picks`, the user picks the agent even if there is a default. */
export async function newChat(editor: Editor, picks = false, providerId?: string): Promise<Session | undefined> {
  checkTrusted();
  const cwd = await chooseFolder();
  if (!cwd) return undefined;
  if (!picks) providerId ??= defaultProvider(cwd);
  providerId ??= await (await import('../providers/pick-provider')).pickProvider(editor, 'chat');
  return providerId ? editor.views.showNew({ providerId, cwd }) : undefined;
}

export async function renameSession({ sessions }: Editor, session: SessionSummary): Promise<void> {
  const name = await askText({
    title: 'Rename Session',
    value: titleOf(session),
    prompt: 'An empty name brings back its own title.',
  });
  if (name !== undefined) await sessions.rename(session.id, name);
}

export async function deleteSession({ sessions }: Editor, session: SessionSummary): Promise<void> {
  const detail = 'Its transcript and its snapshots are erased. Your files stay as they are.';
  if (!(await ask('warning', `Delete "${titleOf(session)}"?`, detail, 'Delete'))) return;
  if (await sessions.delete(session.id)) return;
  inform(`The session is deleted from Muster. ${session.providerName} keeps its own copy.`);
}

async function closeSession({ sessions }: Editor, session: Session): Promise<void> {
  const { inTurn, foreign } = session.state;
  const question = `"${titleOf(session.state)}" is still working. Stop and close it?`;
  const detail = 'You can open it again from the history.';
  if (inTurn && !foreign && !(await ask('warning', question, detail, 'Stop and Close'))) return;
  await sessions.close(session);
}

export function registerSessionCommands(editor: Editor): void {
  const { sessions, views, log } = editor;
  const onSession = (id: string, placeHolder: string, run: (session: Session) => unknown) =>
    addCommand(editor, id, async (target?: unknown) => {
      const session = await sessionFor(editor, target, placeHolder);
      if (session) await run(session);
    });

  // Menus pass what was clicked on, so only a string is a provider's id.
  addCommand(
    editor,
    'muster.newChat',
    async (id?: unknown) => (await newChat(editor, false, typeof id === 'string' ? id : undefined))?.id,
  );
  addCommand(editor, 'muster.newChatWith', async () => (await newChat(editor, true))?.id);
  addCommand(editor, 'muster.switchSession', async (id?: unknown) => {
    const session = typeof id === 'string' ? await sessions.open(id) : await pickSession(editor, 'Session to show');
    if (session) await views.show(session);
  });
  addCommand(editor, 'muster.showLog', () => log.show(true));
  onSession('muster.stop', 'Session to stop', (session) => session.stop());
  onSession('muster.renameSession', 'Session to rename', (session) => renameSession(editor, session.state));
  onSession('muster.closeSession', 'Session to close', (session) => closeSession(editor, session));
  onSession('muster.deleteSession', 'Session to delete', (session) => deleteSession(editor, session.state));
  onSession('muster.openInEditor', 'Session to open', (session) => views.showChat(session, undefined, 'editor'));
  onSession('muster.openInSideBar', 'Session to open', (session) => views.showChat(session, undefined, 'sideBar'));
  onSession('muster.findInChat', 'Session to search', (session) => views.showChat(session, { type: 'find' }));

  sessions.addAction('show-log', () => log.show(true));
  sessions.addAction('manage-trust', () => vscode.commands.executeCommand('workbench.trust.manage'));
}
