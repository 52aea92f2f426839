import * as vscode from 'vscode';
import type { Runtime } from '../../core/runtime';
import type { AcpHost, Key } from '../../runtimes/acp/host';
import { isInside } from '../../system/paths';
import type { Editor } from '../editor';
import { askText } from '../messages';
import { storeVariable } from '../providers/stored-keys';
import { runInTerminal } from '../terminal/run-in-terminal';
import { windowFolders } from '../workspace';
import { editorBuffers } from './buffers';
import { mcpServersFor } from './mcp-servers';

function keysIn(secrets: vscode.SecretStorage): AcpHost['keys'] {
  const entry = (providerId: string) => `acp-key.${providerId}`;
  return {
    get: async (id) => (JSON.parse((await secrets.get(entry(id))) ?? 'null') as Key | null) ?? undefined,
    set: async (id, key) => (key ? secrets.store(entry(id), JSON.stringify(key)) : secrets.delete(entry(id))),
    setVariable: (id, name, value) => storeVariable(secrets, id, name, value),
  };
}

/** A session outside the window's folders, as in a worktree, is meant to stay apart from them. */
function otherFolders(cwd: string): string[] {
  const folders = windowFolders();
  return folders.some((folder) => isInside(folder, cwd)) ? folders.filter((folder) => !isInside(cwd, folder)) : [];
}

export async function createRuntime(editor: Editor): Promise<Runtime> {
  const { AcpRuntime } = await editor.runtimes.acp();
  const { context, log, catalog } = editor;
  return new AcpRuntime({
    log,
    catalog,
    tracing: () => log.logLevel === vscode.LogLevel.Trace,
    version: (context.extension.packageJSON as { version: string }).version,
    buffers: editorBuffers,
    otherFolders,
    mcpServers: (cwd) => mcpServersFor(editor, cwd),
    systemPrompt: () => vscode.workspace.getConfiguration('muster').get('systemPrompt'),
    keys: keysIn(context.secrets),
    askSecret: (title, prompt) => askText({ title, prompt, password: true, ignoreFocusOut: true }),
    runInTerminal: (name, { command, args, env }, cwd) =>
      runInTerminal(name, [command, ...args], { cwd, env, strictEnv: true }),
  });
}
