import { join } from 'node:path';
import { remove } from '../../system/files';
import { musterHome } from '../../system/paths';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { TerminalTabs } from './terminal-tabs';

const COMMANDS = ['newTerminalSession', 'openInTerminal', 'openInChat', 'sendPrompt', 'pastePrompt'] as const;

export function register(editor: Editor): void {
  const { sessions, views } = editor;
  const tabs = new TerminalTabs(editor);
  sessions.addRuntime('pty', async () => (await import('./create-runtime')).createRuntime(editor, tabs));
  views.showWay('terminal', (session) => tabs.show(session));
  sessions.addAction('show-terminal', (session) => views.show(session));
  sessions.addAction('paste-held', async (session) => (await import('./commands')).pasteHeld(editor, session));
  // A window that was killed leaves a session's temporary files behind.
  sessions.observe({ deleted: (id) => remove(join(musterHome(), 'terminal', id)) });
  for (const name of COMMANDS) {
    addCommand(editor, `muster.${name}`, async (first?: unknown, second?: unknown) =>
      (await import('./commands'))[name](editor, first, second),
    );
  }
}
