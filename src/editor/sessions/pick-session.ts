import * as vscode from 'vscode';
import { titleOf } from '../../core/state';
import { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { inform, pick } from '../messages';
import { describeSession } from './sessions-tree';
import { statusIcon } from './status-icon';

/** Asks which open session is meant, the most recent first. */
export async function pickSession({ sessions }: Editor, placeHolder: string): Promise<Session | undefined> {
  await sessions.restore();
  const rows = sessions
    .list()
    .sort((a, b) => b.state.updatedAt - a.state.updatedAt)
    .map((session) => ({
      session,
      label: titleOf(session.state),
      description: describeSession(session.state),
      iconPath: statusIcon(session.state),
    }));
  if (rows.length === 0) return inform('No session is open. Start one with "Muster: New Chat".');
  return (await pick(rows, { placeHolder, matchOnDescription: true }))?.session;
}

/** The session that a command is about: the tree row or id that it was given, the one in use, or the user's pick. */
export async function sessionFor(editor: Editor, target: unknown, placeHolder: string): Promise<Session | undefined> {
  if (target instanceof Session) return target;
  if (typeof target === 'string') return editor.sessions.open(target);
  // The menu of a tab passes its Uri.
  const ofTab = target instanceof vscode.Uri ? editor.views.inActiveTab : undefined;
  return ofTab ?? editor.views.inUse ?? pickSession(editor, placeHolder);
}
