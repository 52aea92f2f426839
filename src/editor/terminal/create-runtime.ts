import type * as vscode from 'vscode';
import type { Runtime } from '../../core/runtime';
import { musterHome } from '../../system/paths';
import type { Editor } from '../editor';
import { ask } from '../messages';
import type { TerminalTabs } from './terminal-tabs';

const declinedKey = (providerId: string) => `hooksDeclined.${providerId}`;

/** Asks once. Installed hooks need no record of a yes, and closing the dialog leaves the question for next time. */
async function mayInstallHooks({ context }: Editor, { id, name }: { id: string; name: string }, files: string[]) {
  if (context.globalState.get(declinedKey(id))) return false;
  const [install, decline] = ['Install Hooks', 'Never for This Agent'];
  const detail = [
    `Hooks let Muster show when ${name} is working or needs you, and keep its conversation. They do nothing outside Muster, and the Providers page removes them.`,
    `Muster adds them to:\n${files.join('\n')}`,
  ].join('\n\n');
  const picked = await ask<vscode.MessageItem>(
    'info',
    `Install Muster’s hooks for ${name}?`,
    detail,
    { title: install },
    { title: decline },
    { title: 'Not Now', isCloseAffordance: true },
  );
  if (picked?.title === decline) await context.globalState.update(declinedKey(id), true);
  return picked?.title === install;
}

export async function createRuntime(editor: Editor, tabs: TerminalTabs): Promise<Runtime> {
  const { PtyRuntime } = await editor.runtimes.pty();
  return new PtyRuntime({
    catalog: editor.catalog,
    home: musterHome(),
    log: editor.log,
    mayInstallHooks: (agent, files) => mayInstallHooks(editor, agent, files),
    mcpServers: async (cwd) => (await import('../acp/mcp-servers')).mcpServersFor(editor, cwd),
    sizeOf: (sessionId) => tabs.sizeOf(sessionId),
  });
}
