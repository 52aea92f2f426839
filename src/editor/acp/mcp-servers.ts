import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { isRecord } from '../../core/is-record';
import type { McpServer } from '../../core/mcp';
import { Failure, messageOf } from '../../core/notice';
import { plain } from '../../core/plain';
import { readJsonConfig } from '../../system/config-file';
import { loginEnv } from '../../system/login-env';
import type { Editor } from '../editor';
import { ask, askText, showError, showNotice } from '../messages';
import { checkTrusted, chooseFolder } from '../workspace';
import { inputsIn, readServers, type Variables } from './mcp-config';

const FILE = '.vscode/mcp.json';

interface WorkspaceFile {
  servers?: object;
  inputs?: { id: string; description?: string; default?: string; password?: boolean }[];
}

/** In the global state, where no repository can put it: the digest of the servers that the user agreed to. */
const consentKey = (folder: string) => `mcp-consent:${folder}`;
const inputsKey = (folder: string) => `mcp-inputs:${folder}`;
const digestOf = (servers: object) => createHash('sha256').update(JSON.stringify(servers)).digest('hex');

const variablesFor = async (folder: string, inputs?: Variables['inputs']): Promise<Variables> => ({
  folder,
  home: homedir(),
  env: await loginEnv(),
  inputs,
});

async function readWorkspaceFile(folder: string): Promise<WorkspaceFile> {
  try {
    const { servers, inputs } = ((await readJsonConfig(join(folder, FILE))) ?? {}) as WorkspaceFile;
    return { servers, inputs: Array.isArray(inputs) ? inputs.filter(isRecord) : [] };
  } catch (error) {
    throw new Failure(`${FILE} cannot be read:`, { detail: `${messageOf(error)}.` });
  }
}

async function workspaceServers({ context }: Pick<Editor, 'context'>, cwd: string): Promise<McpServer[]> {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd))?.uri.fsPath ?? cwd;
  const agreed = context.globalState.get<string>(consentKey(folder));
  const { servers, inputs: declared = [] } = agreed ? await readWorkspaceFile(folder) : {};
  if (!servers) return [];
  if (digestOf(servers) !== agreed) {
    const detail = 'Its servers are off until you run “Muster: Use Workspace MCP Servers…” again.';
    showNotice({ severity: 'warning', title: `${FILE} has changed.`, detail });
    await context.globalState.update(consentKey(folder), undefined);
    return [];
  }
  const stored = inputsIn(servers).length ? await context.secrets.get(inputsKey(folder)) : undefined;
  const inputs = JSON.parse(stored ?? '{}') as Record<string, string>;
  const secrets = declared.flatMap(({ id, password }) => (password && inputs[id]) || []);
  return (await readServers(servers, FILE, await variablesFor(folder, inputs))).map((server) => ({
    ...server,
    secrets,
  }));
}

async function settingServers(cwd: string): Promise<McpServer[]> {
  const servers = vscode.workspace.getConfiguration('muster').get<object>('mcpServers') ?? {};
  return Object.keys(servers).length ? readServers(servers, 'muster.mcpServers', await variablesFor(cwd)) : [];
}

/** The MCP servers for an agent that works in `cwd`. A fault in them is shown, and does not hold up the agent. */
export async function mcpServersFor(editor: Pick<Editor, 'context'>, cwd: string): Promise<McpServer[]> {
  const sources = [settingServers(cwd), workspaceServers(editor, cwd)];
  const servers = await Promise.all(sources.map((source) => source.catch((error) => (showError(error), []))));
  return [...new Map(servers.flat().map((server) => [server.name, server])).values()];
}

/** Shows the servers of a folder's `mcp.json`, and lets the user turn exactly those on or off. */
export async function chooseWorkspaceServers({ context }: Editor): Promise<void> {
  checkTrusted();
  const folder = await chooseFolder();
  if (!folder) return;
  const { servers = {}, inputs: declared = [] } = await readWorkspaceFile(folder);
  if (!Object.keys(servers).length) throw new Failure(`This folder has no MCP servers in ${FILE}.`);
  const [use, stop] = ['Use These Servers', 'Stop Using Them'];
  const buttons = context.globalState.get(consentKey(folder)) ? [use, stop] : [use];
  const lines = Object.entries(servers).map(([name, entry]) => `${plain(name)}: ${JSON.stringify(entry)}`);
  const { dialogText } = await import('../sessions/approval-text');
  const { title, body, cut } = dialogText(`Use the MCP servers of ${FILE}?`, lines);
  if (cut) await vscode.window.showTextDocument(vscode.Uri.file(join(folder, FILE)));
  const more = cut ? '\n… There is more. Read all of it in the file, which is now open.' : '';
  const detail = `Agents will start or contact these, with your rights:\n\n${body}${more}`;
  const chosen = await ask('warning', title, detail, ...buttons);
  if (chosen === stop) {
    await Promise.all([
      context.globalState.update(consentKey(folder), undefined),
      context.secrets.delete(inputsKey(folder)),
    ]);
  }
  if (chosen !== use) return;

  const inputs: Record<string, string> = {};
  for (const id of inputsIn(servers)) {
    const { description = id, default: value, password } = declared.find((input) => input.id === id) ?? {};
    const typed = await askText({ prompt: description, value, password, ignoreFocusOut: true });
    if (typed === undefined) return;
    inputs[id] = typed;
  }
  await readServers(servers, FILE, await variablesFor(folder, inputs));
  if (Object.keys(inputs).length) await context.secrets.store(inputsKey(folder), JSON.stringify(inputs));
  await context.globalState.update(consentKey(folder), digestOf(servers));
  showNotice({ severity: 'info', title: `Sessions that start from now on use the servers of ${FILE}.` });
}
