import * as vscode from 'vscode';
import type { Session } from '../../sessions/session';
import { addCommand } from '../commands';
import type { Editor } from '../editor';

/** In the workspace's state: an IDE is attached here, so its session is wanted before any view asks. */
const ATTACHED = 'ide.attached';
/** By then the window has finished starting. */
const COME_BACK_MS = 1500;

export function register(editor: Editor): void {
  const { context, sessions, log } = editor;
  const attach = async () => (await import('./attach')).attach(editor);
  const openConsole = async (session?: unknown) => (await import('./console-panel')).openConsole(editor, session);
  addCommand(editor, 'muster.attachToIde', attach);
  addCommand(editor, 'muster.providerConsole', openConsole);
  addCommand(editor, 'muster.newProvider', async () => (await import('./new-provider')).newProvider(editor));
  sessions.addAction('ide.attach', attach);
  sessions.addAction('ide.console', openConsole);
  sessions.addRuntime('cdp', async () => {
    const [{ CdpRuntime }, { bridgeOf }] = await Promise.all([editor.runtimes.cdp(), import('./bridge')]);
    return new CdpRuntime(await bridgeOf(editor), log);
  });

  // An IDE's session is worth something only while it follows the IDE, so an open one is always attached.
  const follow = (session: Session, starts = true) => {
    const { way, open, foreign } = session.state;
    if (way !== 'ide') return;
    void context.workspaceState.update(
      ATTACHED,
      sessions.list().some(({ state }) => state.way === 'ide'),
    );
    if (starts && open && !foreign && vscode.workspace.isTrusted) session.start();
  };
  const timer = context.workspaceState.get(ATTACHED)
    ? setTimeout(() => void sessions.restore(), COME_BACK_MS)
    : undefined;
  context.subscriptions.push(
    sessions.onAdded(follow),
    sessions.onRemoved((session) => follow(session, false)),
    sessions.onChange(({ session, keys }) => (keys.includes('open') || keys.includes('foreign')) && follow(session)),
    { dispose: () => clearTimeout(timer) },
  );
}
