import { hostname } from 'node:os';
import * as vscode from 'vscode';
import type { EditorPageMessage } from '../../core/editor-page';
import type { Disposable } from '../../core/lifecycle';
import type { Calls, HostMessage, ViewMessage } from '../../core/protocol';
import { answerCall } from '../../sessions/calls';
import { Feed } from '../../sessions/feed';
import type { Session } from '../../sessions/session';

export type ChatSurface = vscode.WebviewPanel | vscode.WebviewView;

/** Joins one chat page, in a tab or the side bar, to the session that it shows. */
export class ChatHost {
  private shown?: { session: Session; feed: Feed; calls: Calls };
  private pageLoaded = false;
  /** Messages that wait for their other end: the page and its session are made at the same time. */
  private readonly forPage: HostMessage[] = [];
  private readonly forSession: ViewMessage[] = [];
  private readonly subscriptions: Disposable[];
  private onLoaded?: () => void;
  /** The page has come up. */
  readonly loaded = new Promise<void>((resolve) => (this.onLoaded = resolve));

  constructor(
    readonly surface: ChatSurface,
    private readonly callsFor: (session: Session) => Calls,
    onFocus: (session: Session) => void,
  ) {
    const onVisibility =
      'onDidChangeViewState' in surface ? surface.onDidChangeViewState : surface.onDidChangeVisibility;
    this.subscriptions = [
      surface.webview.onDidReceiveMessage((message: EditorPageMessage) => {
        if (message.type !== 'focus') void this.receive(message);
        else if (this.session) onFocus(this.session);
      }),
      onVisibility(() => this.followVisibility()),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration('muster.chat') && this.describeHost(),
      ),
    ];
  }

  get session(): Session | undefined {
    return this.shown?.session;
  }

  get loading(): boolean {
    return !this.pageLoaded;
  }

  show(session: Session): void {
    if (session === this.session) return;
    this.shown?.feed.dispose();
    const feed = new Feed(session, (message) => void this.surface.webview.postMessage(message));
    this.shown = { session, feed, calls: this.callsFor(session) };
    if (this.pageLoaded) this.sync();
    for (const message of this.forSession.splice(0)) void this.receive(message);
  }

  /** Shows no session any more. */
  clear(): void {
    this.shown?.feed.dispose();
    this.shown = undefined;
    this.pageLoaded = false;
  }

  /** Goes when the page is there to take it. */
  post(message: HostMessage): void {
    this.forPage.push(message);
    this.deliver();
  }

  dispose(): void {
    this.clear();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async receive(message: ViewMessage): Promise<void> {
    if (message.type === 'sync') {
      this.pageLoaded = true;
      this.onLoaded?.();
      this.describeHost();
      return this.sync();
    }
    if (!this.shown) return void this.forSession.push(message);
    const answer = await answerCall(this.shown.session, this.shown.calls, message);
    if (answer && this.shown) void this.surface.webview.postMessage(answer);
  }

  private sync(): void {
    this.shown?.feed.sync();
    this.followVisibility();
  }

  private followVisibility(): void {
    if (this.surface.visible) this.shown?.feed.resume();
    else this.shown?.feed.pause();
    this.deliver();
  }

  private deliver(): void {
    if (!this.pageLoaded || !this.shown || !this.surface.visible) return;
    for (const message of this.forPage.splice(0)) void this.surface.webview.postMessage(message);
  }

  private describeHost(): void {
    const fontSize = vscode.workspace.getConfiguration('muster.chat').get<number | null>('fontSize') ?? undefined;
    void this.surface.webview.postMessage({
      type: 'host',
      host: { name: hostname(), editor: true, sideBar: !('onDidChangeViewState' in this.surface), fontSize },
    } satisfies HostMessage);
  }
}
