import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { rewriteProvider, userCopy } from '../../catalog/ide/user-copy';
import type { Check, ConsoleCalls, ConsoleState, ToConsole } from '../../core/console';
import type { Disposable } from '../../core/lifecycle';
import { Failure, messageOf } from '../../core/notice';
import type * as Cdp from '../../runtimes/cdp';
import type { Attachment, Bridge } from '../../runtimes/cdp/bridge';
import type { Inspector } from '../../runtimes/cdp/inspector';
import type { Target } from '../../runtimes/cdp/windows';
import { Session } from '../../sessions/session';
import { parseJsonc } from '../../system/files';
import type { Editor } from '../editor';
import { ask } from '../messages';
import { tabIcon } from '../tab-icon';
import { webviewPage } from '../webview-page';
import { checkTrusted } from '../workspace';
import { bridgeOf } from './bridge';
import { pickChat } from './pick-chat';

/** Five pictures a second feel live, and leave the extension host to the chats. */
const PICTURE_REST_MS = 200;

export async function openConsole(editor: Editor, from?: unknown): Promise<void> {
  checkTrusted();
  const [cdp, bridge] = await Promise.all([editor.runtimes.cdp(), bridgeOf(editor)]);
  if (from instanceof Session && from.state.way === 'ide') {
    return void new ConsolePanel(editor, cdp, bridge, from.state.providerId, cdp.parseTarget(from.state.target));
  }
  const chat = await pickChat(editor, 'Provider Console');
  if (chat) new ConsolePanel(editor, cdp, bridge, chat.provider.id, chat.target);
}

/** The host of one console, for one provider in one window. */
class ConsolePanel {
  private readonly panel: vscode.WebviewPanel;
  private readonly closed = new AbortController();
  private attachment?: Attachment;
  private problem?: string;
  private film?: Disposable;
  /** The console itself is the active editor by the time that its button is clicked. */
  private lastEditor = vscode.window.activeTextEditor;

  constructor(
    private readonly editor: Editor,
    private readonly cdp: typeof Cdp,
    private readonly bridge: Bridge,
    private readonly providerId: string,
    private readonly target: Target,
  ) {
    const options = { retainContextWhenHidden: true };
    const panel = (this.panel = vscode.window.createWebviewPanel(
      'muster.console',
      'Provider Console',
      vscode.ViewColumn.Active,
      options,
    ));
    panel.iconPath = tabIcon();
    webviewPage(panel.webview, editor.context.extensionUri, 'console');
    const listeners = [
      panel.webview.onDidReceiveMessage((message) => this.receive(message)),
      panel.onDidChangeViewState(() => this.updateFilm()),
      vscode.window.onDidChangeActiveTextEditor((active) => (this.lastEditor = active ?? this.lastEditor)),
      editor.catalog.onChange(() => void this.postState()),
    ];
    editor.context.subscriptions.push(panel);
    panel.onDidDispose(() => {
      this.closed.abort();
      for (const listener of listeners) listener.dispose();
      this.disconnect();
    });
  }

  private get attached(): Attachment {
    if (!this.attachment) throw new Failure('The IDE is not connected.');
    return this.attachment;
  }

  private get inspector(): Inspector {
    return new this.cdp.Inspector(this.attached, this.bridge.page);
  }

  private readonly calls: ConsoleCalls = {
    ready: () => this.connect(),
    reconnect: () => this.connect(),
    pick: (x, y) => this.inspector.pick(x, y),
    query: (frameId, selector) => this.inspector.query(frameId, selector),
    runScript: async (name, params) => {
      const value = await (params.trim() ? parseJsonc(params) : Promise.resolve(undefined)).catch((error: unknown) => {
        throw new Failure(`The parameters are not JSON: ${messageOf(error)}.`);
      });
      return this.inspector.runScript(name, value);
    },
    runEditor: (frameId) => {
      const { document, selection } = this.lastEditor ?? {};
      if (!document || document.isClosed) throw new Failure('Open a file with page code first.');
      return this.inspector.runCode(frameId, document.getText(selection?.isEmpty ? undefined : selection));
    },
    edit: async () => {
      const { folder, file } = await userCopy(this.editor.catalog, this.providerId);
      const scripts = join(folder, 'scripts.js');
      await this.show(existsSync(scripts) ? scripts : file);
    },
    writeProvider: async (frameId, selectors) => {
      const { catalog } = this.editor;
      const { category } = (await catalog.provider(this.providerId)).manifest;
      const { chat, fields } = await this.inspector.describe(frameId, selectors, category);
      await this.show(await rewriteProvider(catalog, this.providerId, chat, fields), true);
      return this.inspector.runScript('readChat');
    },
    verify: async () => {
      const checks: Check[] = [];
      const cancelled = new AbortController();
      await this.post({ type: 'checks', checks });
      await this.cdp.verify(await this.attached.driver(), {
        signal: AbortSignal.any([this.closed.signal, cancelled.signal]),
        report: (check) => void this.post({ type: 'checks', checks: (checks.push(check), checks) }),
        async confirm(question) {
          const answer = await ask('info', question, undefined, 'Run', 'Skip');
          if (!answer) cancelled.abort();
          return answer === 'Run';
        },
      });
    },
  };

  private async receive({
    id,
    method,
    args,
  }: {
    id: number;
    method: keyof ConsoleCalls;
    args: never[];
  }): Promise<void> {
    if (!Object.hasOwn(this.calls, method)) return;
    try {
      await this.post({
        type: 'result',
        id,
        value: await (this.calls[method] as (...args: never[]) => unknown)(...args),
      });
    } catch (error) {
      await this.post({ type: 'result', id, error: messageOf(error) });
    }
  }

  private async post(message: ToConsole): Promise<void> {
    if (!this.closed.signal.aborted) await this.panel.webview.postMessage(message);
  }

  private async show(file: string, preserveFocus = false): Promise<void> {
    const options = { viewColumn: vscode.ViewColumn.Beside, preview: false, preserveFocus };
    this.lastEditor = await vscode.window.showTextDocument(vscode.Uri.file(file), options);
  }

  private async connect(): Promise<void> {
    this.disconnect();
    try {
      const attachment = await this.bridge.attach(this.providerId, this.target);
      this.disconnect(); // Another attempt may have won meanwhile.
      this.attachment = attachment;
      if (this.closed.signal.aborted) return this.disconnect();
      this.problem = undefined;
      attachment.window.onFramesChanged(() => void this.postState());
      attachment.window.onGone(() => {
        if (this.attachment !== attachment) return;
        this.disconnect();
        this.problem = 'The window has closed.';
        void this.postState();
      });
      this.updateFilm();
    } catch (error) {
      this.problem = messageOf(error);
    }
    await this.postState();
  }

  private disconnect(): void {
    this.film?.dispose();
    void this.attachment?.close();
    this.attachment = this.film = undefined;
  }

  private updateFilm(): void {
    if (this.panel.visible === Boolean(this.film)) return;
    this.film?.dispose();
    this.film = undefined;
    if (!this.panel.visible) return;
    this.film = this.attachment?.window.film(async (jpeg, size) => {
      await this.post({ type: 'picture', jpeg, ...size });
      await sleep(PICTURE_REST_MS);
    });
  }

  private async postState(): Promise<void> {
    const state: ConsoleState = {
      provider: this.providerId,
      window: '',
      frames: [],
      scripts: [],
      problem: this.problem,
    };
    try {
      state.provider = (await this.editor.catalog.provider(this.providerId)).name;
      if (this.attachment) {
        state.frames = await this.inspector.frames();
        const { ide, scripts } = await this.attached.driver();
        Object.assign(state, {
          window: `${ide.replace(`${state.provider} `, '')} · port ${this.target.port}`,
          scripts: [...scripts.byName.keys()],
        });
      }
    } catch (error) {
      state.problem = [messageOf(error), error instanceof Failure && error.notice.output].filter(Boolean).join('\n');
    }
    await this.post({ type: 'state', state });
  }
}
