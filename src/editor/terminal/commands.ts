import { Failure } from '../../core/notice';
import { titleOf, type Way } from '../../core/state';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { askText, showError } from '../messages';
import { pickProvider } from '../providers/pick-provider';
import { sessionFor } from '../sessions/pick-session';
import { checkTrusted, chooseFolder } from '../workspace';

/** Gives the session's id. Menus pass what was clicked on, so only strings count as arguments. */
export async function newTerminalSession(editor: Editor, id?: unknown, prompt?: unknown): Promise<string | undefined> {
  checkTrusted();
  const cwd = await chooseFolder();
  const providerId = cwd && (typeof id === 'string' ? id : await pickProvider(editor, 'terminal'));
  if (!providerId) return undefined;
  const session = await editor.sessions.create({ providerId, cwd, way: 'terminal', lazy: true });
  if (typeof id === 'string' && typeof prompt === 'string') session.send({ text: prompt });
  await editor.views.show(session);
  return session.id;
}

async function move(editor: Editor, way: Way, target: unknown): Promise<void> {
  const session = await sessionFor(editor, target, `Session to open in the ${way}`);
  if (!session) return;
  const hasMoved = () => session.state.way === way;
  if (hasMoved()) return editor.views.show(session);
  checkTrusted();
  const { providerId, providerName, agentTitle } = session.state;
  const reason = await editor.catalog.whyUnavailable(providerId, way);
  if (reason) throw new Failure(`${providerName} cannot be opened in the ${way}.`, { detail: `${reason}.` });
  // An agent cannot resume a conversation that has had no prompt.
  if (session.journal.total === 0 && !agentTitle) session.amend({ agentSessionId: undefined });
  // It shows as the way changes: once the agent has started, seconds later, the user may be typing elsewhere.
  const showing = session.onChange(({ keys }) => {
    if (keys.includes('way')) queueMicrotask(() => void editor.views.show(session).catch(showError));
  });
  try {
    await editor.sessions.move(session, way);
  } catch (error) {
    // Once the way has changed, the session itself shows what goes wrong.
    if (!hasMoved()) throw error;
  } finally {
    showing.dispose();
  }
}

export const openInTerminal = (editor: Editor, target?: unknown): Promise<void> => move(editor, 'terminal', target);

export const openInChat = (editor: Editor, target?: unknown): Promise<void> => move(editor, 'chat', target);

export async function sendPrompt(editor: Editor, target?: unknown, text?: unknown): Promise<void> {
  const session = await sessionFor(editor, target, 'Session to send a prompt to');
  if (!session) return;
  const typed =
    typeof text === 'string'
      ? text
      : await askText({
          title: `Send to "${titleOf(session.state)}"`,
          prompt: 'It goes when the agent is idle.',
          ignoreFocusOut: true,
        });
  if (typed) session.send({ text: typed });
}

export async function pasteHeld({ views }: Editor, session: Session): Promise<void> {
  const [held] = session.state.queue;
  if (!held) throw new Failure('No prompt is waiting in this session.');
  await views.show(session);
  await session.outbox.paste(held.id);
}

export async function pastePrompt(editor: Editor, target?: unknown): Promise<void> {
  const session = await sessionFor(editor, target, 'Session whose prompt is waiting');
  if (session) await pasteHeld(editor, session);
}
