import * as vscode from 'vscode';
import { register as acp } from './editor/acp/register';
import { register as alerts } from './editor/alerts/register';
import { register as api } from './editor/api/register';
import { ChatViews } from './editor/chat/chat-views';
import { editorCalls } from './editor/chat/editor-calls';
import { register as chatContext } from './editor/context/register';
import type { Editor } from './editor/editor';
import { register as history } from './editor/history/register';
import { register as ide } from './editor/ide/register';
import { showNotice } from './editor/messages';
import { register as ollama } from './editor/ollama/register';
import { createCatalog } from './editor/providers/create-catalog';
import { register as providers } from './editor/providers/register';
import { register as review } from './editor/review/register';
import { register as sessionViews } from './editor/sessions/register';
import { register as terminal } from './editor/terminal/register';
import { checkTrusted, windowFolders } from './editor/workspace';
import { chatCalls } from './sessions/calls';
import { Sessions } from './sessions/sessions';
import { Store } from './store/store';
import { musterHome } from './system/paths';

const FEATURES = [sessionViews, providers, acp, ollama, terminal, ide, alerts, history, chatContext, review, api];

const runtimes: Editor['runtimes'] = {
  acp: () => import('./runtimes/acp/acp-runtime'),
  pty: () => import('./runtimes/pty/runtime'),
  cdp: () => import('./runtimes/cdp'),
  ollama: () => import('./runtimes/ollama/ollama-runtime'),
};

let sessions: Sessions | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Muster', { log: true });
  const catalog = createCatalog(context, log);
  const workerPath = context.asAbsolutePath('dist/store-worker.js');
  const store = new Store({ home: musterHome(), workerPath, log, notify: showNotice });
  sessions = new Sessions({
    store,
    providers: catalog,
    log,
    folders: windowFolders,
    checkMayStart: checkTrusted,
    notify: showNotice,
  });
  const views: ChatViews = new ChatViews(context, sessions, (session) => ({
    ...chatCalls(session, store),
    ...editorCalls(editor, session),
  }));
  const editor: Editor = { context, log, catalog, store, sessions, views, runtimes };
  for (const register of FEATURES) register(editor);
}

export async function deactivate(): Promise<void> {
  await sessions?.dispose();
}
