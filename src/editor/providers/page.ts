// Hosts the Providers page. A window has one.
import * as vscode from 'vscode';
import { messageOf, noticeOf } from '../../core/notice';
import type { ProvidersCalls, ToProvidersPage } from '../../core/providers-page';
import type { Editor } from '../editor';
import { tabIcon } from '../tab-icon';
import { webviewPage } from '../webview-page';
import { checkTrusted } from '../workspace';
import { pageCalls } from './page-calls';
import { checkSources } from './upstream';

interface Call {
  id: number;
  method: keyof ProvidersCalls;
  args: unknown[];
}

let reveal: ((id?: string) => void) | undefined;

function openPage(editor: Editor): NonNullable<typeof reveal> {
  const { catalog, context } = editor;
  const options = { retainContextWhenHidden: true };
  const panel = vscode.window.createWebviewPanel('muster.providers', 'Providers', vscode.ViewColumn.Active, options);
  panel.iconPath = tabIcon();
  const { webview } = panel;
  const calls = pageCalls(editor);
  const post = (message: ToProvidersPage) => void webview.postMessage(message);
  let heard = () => {};
  const listening = new Promise<void>((resolve) => (heard = resolve));

  async function answer({ id, method, args }: Call): Promise<void> {
    heard();
    try {
      post({ type: 'result', id, value: await (calls[method] as (...args: unknown[]) => unknown)(...args) });
    } catch (error) {
      post({ type: 'result', id, error: [messageOf(error), noticeOf(error).output].filter(Boolean).join('\n') });
    }
  }

  // Coming back to the page looks again, since the user may have installed something in a terminal meanwhile.
  const refresh = () => panel.visible && post({ type: 'changed' });
  const listeners = [
    webview.onDidReceiveMessage(answer),
    catalog.onChange(refresh),
    panel.onDidChangeViewState(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
  ];
  panel.onDidDispose(() => {
    reveal = undefined;
    for (const listener of listeners) listener.dispose();
  });
  context.subscriptions.push(panel);
  webviewPage(webview, context.extensionUri, 'providers');
  return (id) => {
    panel.reveal();
    if (id) void listening.then(() => post({ type: 'reveal', id }));
  };
}

/** With `id`, that provider's panel opens. */
export async function showProviders(editor: Editor, id?: string): Promise<void> {
  checkTrusted();
  reveal ??= openPage(editor);
  reveal(id && (await editor.catalog.find(id))?.id);
  checkSources(editor).catch((error) => editor.log.warn(messageOf(error)));
}
