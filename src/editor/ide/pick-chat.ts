// Lets the user choose a chat in another IDE, and starts that IDE if need be.
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import * as vscode from 'vscode';
import type { Provider } from '../../catalog/catalog';
import { isRunning, launchIde, launchLine } from '../../catalog/ide/launch';
import { Failure } from '../../core/notice';
import type { FoundChat, Survey } from '../../runtimes/cdp/bridge';
import { loginEnv } from '../../system/login-env';
import type { Editor } from '../editor';
import { ask, pick, withProgress } from '../messages';
import { checkTrusted } from '../workspace';
import { bridgeOf } from './bridge';

const EXPLAINED = 'ide.portExplained';
/** A cold start of an IDE, until its first window is there. */
const LAUNCH_MS = 45_000;
const LAUNCH_STEP_MS = 500;

interface Row extends vscode.QuickPickItem {
  choose?(): Promise<FoundChat | undefined>;
}

const untested = ({ manifest }: Provider) => (manifest.testedVersions?.length ? [] : ['untested against the real IDE']);
const separator = (label: string): Row => ({ label, kind: vscode.QuickPickItemKind.Separator });

async function explainPort({ context }: Editor): Promise<boolean> {
  if (context.globalState.get(EXPLAINED)) return true;
  const detail =
    'While its debugging port is open, any program on this computer can read and control that IDE, with no password. The port closes when you quit the IDE. Muster connects only to 127.0.0.1.';
  const agreed = await ask('warning', "Muster uses the IDE's debugging port.", detail, 'Continue');
  if (agreed) await context.globalState.update(EXPLAINED, true);
  return Boolean(agreed);
}

/** Resolves to false if the user gives up. Muster never quits an IDE: it may hold unsaved work. */
async function waitUntilQuit(ide: Provider, line: string): Promise<boolean> {
  while (await isRunning(ide, await loginEnv())) {
    const detail = `The port opens only when ${ide.name} starts. Save your work there and quit it, then continue.\n\nIf it is the editor that you are in now, quit it and run:\n${line}`;
    const title = `${ide.name} is running without a debugging port.`;
    const answer = await ask('info', title, detail, 'I Have Quit It', 'Copy Command');
    if (answer === 'Copy Command') await vscode.env.clipboard.writeText(line);
    if (answer !== 'I Have Quit It') return false;
  }
  return true;
}

async function launch(editor: Editor, ide: Provider, location: string, port: number): Promise<FoundChat | undefined> {
  const words = launchLine(location, port, process.platform);
  const line = process.platform === 'win32' ? `"${words[0]}" ${words[1]}` : quote(words).replace('\\=', '=');
  if (!(await waitUntilQuit(ide, line))) return undefined;
  await launchIde(ide, location, port, await loginEnv());
  const waitForWindow = async ({ signal }: { signal: AbortSignal }) => {
    for (const deadline = Date.now() + LAUNCH_MS; Date.now() < deadline; await sleep(LAUNCH_STEP_MS)) {
      if (signal.aborted) return undefined;
      const [chat] = (await (await bridgeOf(editor)).surveyOne(ide)).chats;
      if (chat) return chat;
    }
    throw new Failure(`${ide.name} did not open port ${port}.`, {
      detail: 'If it was running already, quit it and try again.',
    });
  };
  return withProgress(`Starting ${ide.name}…`, waitForWindow, { cancellable: true });
}

function chatRow(chat: FoundChat): Row {
  const { provider, ide, target, windowTitle } = chat;
  return {
    label: provider.name,
    iconPath: new vscode.ThemeIcon(provider === ide ? 'window' : 'extensions'),
    description: windowTitle,
    detail: [...(provider === ide ? [] : [`in ${ide.name}`]), `port ${target.port}`, ...untested(provider)].join(' · '),
    choose: async () => chat,
  };
}

async function launchRow(editor: Editor, { ide, listening }: Survey): Promise<Row[]> {
  const [port] = (await bridgeOf(editor)).portsOf(ide);
  const location = !listening && port && (await editor.catalog.locate(ide.id));
  if (!location) return [];
  const detail = [`Start it with debugging port ${port}`, ...untested(ide)].join(' · ');
  return [
    {
      label: ide.name,
      iconPath: new vscode.ThemeIcon('play'),
      detail,
      choose: () => launch(editor, ide, location, port),
    },
  ];
}

async function rowsFor(editor: Editor): Promise<Row[]> {
  const surveys = await (await bridgeOf(editor)).survey();
  const running = surveys.flatMap(({ chats }) => chats.map(chatRow));
  const installed = (await Promise.all(surveys.map((survey) => launchRow(editor, survey)))).flat();
  const notes: Row[] = surveys
    .filter(({ listening, chats }) => listening && chats.length === 0)
    .map(({ ide }) => ({
      label: `${ide.name} has no other window`,
      iconPath: new vscode.ThemeIcon('info'),
      detail: 'Muster does not attach to the window that it runs in.',
    }));
  if (vscode.env.remoteName) {
    const detail = 'Muster sees only the remote machine. For a local IDE, use a local window.';
    notes.push({ label: 'This is a remote window', iconPath: new vscode.ThemeIcon('remote'), detail });
  } else if (running.length + installed.length + notes.length === 0) {
    const detail = 'Set its port in muster.ide.ports, or run "Muster: New Provider…".';
    notes.push({ label: 'No other IDE was found', iconPath: new vscode.ThemeIcon('info'), detail });
  }
  const section = (label: string, rows: Row[]) => (rows.length ? [separator(label), ...rows] : []);
  return [...section('Running', running), ...section('Installed', installed), ...section('', notes)];
}

export async function pickChat(editor: Editor, title: string): Promise<FoundChat | undefined> {
  checkTrusted();
  const options = { title, placeHolder: 'A window of another IDE, or an extension in one', matchOnDescription: true };
  const row = await pick(rowsFor(editor), options);
  return row?.choose && (await explainPort(editor)) ? row.choose() : undefined;
}
