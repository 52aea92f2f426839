import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import type { SessionSummary } from '../../core/state';
import { Session } from '../../sessions/session';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { inform, withProgress } from '../messages';
import { sessionFor } from '../sessions/pick-session';
import { deleteSession, renameSession } from '../sessions/session-commands';
import { checkTrusted, windowFolders } from '../workspace';
import { HistoryTree, type Row } from './history-tree';
import { OutsideSessions } from './outside-sessions';

const pickFromHistory = async ({ store, sessions }: Editor, title: string) => {
  // What is being said right now can be found too.
  for (const { journal } of sessions.list()) void journal.save();
  return (await import('./search-picker')).pickFromHistory(store, title);
};

/** A session that is not running is shown as its transcript, since a terminal would start its agent. */
async function read({ sessions, views }: Editor, id: string, hit?: { index: number; text: string }): Promise<void> {
  const session = await sessions.open(id);
  await (session.link && !hit ? views.show(session) : views.showChat(session, hit && { type: 'reveal', ...hit }));
}

async function findOutside(editor: Editor, outside: OutsideSessions): Promise<void> {
  checkTrusted();
  const id = await (await import('../providers/pick-provider')).pickProvider(editor, 'chat');
  const provider = id && (await editor.catalog.find(id));
  if (!provider) return;
  const count = await withProgress(`Asking ${provider.name} for its sessions…`, () =>
    outside.ask(provider, windowFolders()),
  );
  if (count) await vscode.commands.executeCommand('muster.history.focus');
  else inform(`${provider.name} lists no other sessions for this folder.`);
}

export function register(editor: Editor): void {
  const { sessions, views, store } = editor;
  const outside = new OutsideSessions(sessions, store);
  const tree = new HistoryTree(editor, outside);
  editor.context.subscriptions.push(vscode.window.onDidChangeWindowState(({ focused }) => focused && store.recheck()));

  /** For a row of either tree, the chat in front, or else the user's pick. */
  const onSession = (command: string, title: string, run: (session: SessionSummary) => unknown) =>
    addCommand(editor, command, async (target?: Row | Session) => {
      const given = target instanceof Session ? target.state : target?.entry;
      const session = given ?? views.inActiveTab?.state ?? (await pickFromHistory(editor, title))?.session;
      if (session) await run(session);
    });

  onSession('muster.pinSession', 'Pin Session', ({ id }) => sessions.pin(id, true));
  onSession('muster.unpinSession', 'Unpin Session', ({ id }) => sessions.pin(id, false));
  onSession('muster.history.rename', 'Rename Session', (session) => renameSession(editor, session));
  onSession('muster.history.delete', 'Delete Session', (session) => deleteSession(editor, session));
  onSession('muster.exportSession', 'Export Session as Markdown', async (session) =>
    (await import('./export-session')).exportSession(editor, session),
  );
  // A double click runs the command twice.
  const opening = new Set<string>();
  addCommand(editor, 'muster.history.open', async ({ entry }: Required<Row>) => {
    if (opening.has(entry.id)) return;
    opening.add(entry.id);
    try {
      await ('outside' in entry ? views.showChat(await outside.open(entry)) : read(editor, entry.id));
    } finally {
      opening.delete(entry.id);
    }
  });
  addCommand(editor, 'muster.searchSessions', async () => {
    const found = await pickFromHistory(editor, 'Search Sessions');
    if (found) await read(editor, found.session.id, found.hit);
  });
  addCommand(editor, 'muster.takeOverSession', async (target?: unknown) => {
    const session = await sessionFor(editor, target, 'Session to take over');
    if (!session) return;
    if (!session.state.foreign) throw new Failure('This session is already in this window.');
    await sessions.takeOver(session);
    await views.showChat(session);
  });
  addCommand(editor, 'muster.findOutsideSessions', () => findOutside(editor, outside));
  addCommand(editor, 'muster.history.showMore', () => tree.showMore());
  addCommand(editor, 'muster.history.showAllFolders', () => tree.setAllFolders(true));
  addCommand(editor, 'muster.history.showThisFolder', () => tree.setAllFolders(false));
}
