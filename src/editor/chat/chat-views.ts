import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { oneLine } from '../../core/excerpt';
import { Emitter } from '../../core/lifecycle';
import type { Calls, HostMessage } from '../../core/protocol';
import { titleOf, type Way } from '../../core/state';
import type { Session } from '../../sessions/session';
import type { NewSession, Sessions } from '../../sessions/sessions';
import { showError } from '../messages';
import { tabIcon } from '../tab-icon';
import { webviewPage } from '../webview-page';
import { ChatHost, type ChatSurface } from './chat-host';
import { watchForOrphanTabs } from './orphan-tabs';

const TAB = 'muster.chat';
const SIDE_BAR = 'muster.chatView';
/** A longer title would push the other tabs out of sight. */
const TAB_TITLE_CHARS = 32;
/** A hidden page is kept: it holds the reader's place and what is unfolded, and its list is small whatever the chat's size. */
const KEEP_PAGE = { retainContextWhenHidden: true };

/** A page that takes longer to come up is behind another tab, or far away. */
const PAGE_MS = 1000;

type Location = 'editor' | 'sideBar';

/** Where sessions are shown: the chat in editor tabs or in the side bar, and whatever another way brings. */
export class ChatViews {
  private readonly tabs = new Map<vscode.WebviewPanel, ChatHost>();
  private sideBar?: { view: vscode.WebviewView; host: ChatHost };
  private sideBarSession?: Session;
  private onSideBarFilled?: () => void;
  private latest?: Session;
  private readonly showers = new Map<Way, (session: Session) => unknown>();
  private readonly activated = new Emitter<Session>();
  /** The user has turned to a session. */
  readonly onActive = this.activated.on;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly sessions: Sessions,
    private readonly callsFor: (session: Session) => Calls,
  ) {
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(TAB, {
        deserializeWebviewPanel: (panel, state) => this.restoreTab(panel, state as { sessionId?: string } | undefined),
      }),
      vscode.window.registerWebviewViewProvider(
        SIDE_BAR,
        {
          resolveWebviewView: (view, { state }) =>
            this.resolveSideBar(view, state as { sessionId?: string } | undefined),
        },
        { webviewOptions: KEEP_PAGE },
      ),
      sessions.onChange(({ session, previous }) => {
        if (tabTitle(previous) !== tabTitle(session.state)) this.retitle(session);
      }),
      sessions.onRemoved((session) => this.remove(session)),
      watchForOrphanTabs(
        TAB,
        () => [...this.tabs.keys()],
        (tab) => void this.replaceOrphan(tab).catch(showError),
      ),
    );
    if (context.workspaceState.get(SIDE_BAR))
      void vscode.commands.executeCommand('setContext', 'muster.chatInSideBar', true);
  }

  /** The session that the user turned to last. */
  get active(): Session | undefined {
    return this.latest;
  }

  /** The session of the editor tab in front, if that is a chat. */
  get inActiveTab(): Session | undefined {
    return [...this.tabs].find(([panel]) => panel.active)?.[1].session;
  }

  /** The session that a command from the palette is about. A tab stays in front while the side bar is typed in. */
  get inUse(): Session | undefined {
    return this.latest && this.latest === this.sideBarSession ? this.latest : (this.inActiveTab ?? this.latest);
  }

  /** For views of a session that are not a chat, such as its terminal. */
  markActive(session: Session): void {
    this.latest = session;
    this.activated.fire(session);
  }

  /** Sessions of this way are shown by `show` rather than as a chat. */
  showWay(way: Way, show: (session: Session) => unknown): void {
    this.showers.set(way, show);
  }

  /** Shows a session in the view that suits it. */
  async show(session: Session): Promise<void> {
    const show = this.showers.get(session.state.way);
    if (!show) return this.showChat(session);
    this.markActive(session);
    await show(session);
  }

  /** Shows a session's transcript, and then gives the page a message such as `compose` or `reveal`. */
  async showChat(session: Session, message: HostMessage = { type: 'compose' }, location?: Location): Promise<void> {
    const [panel, tab] = [...this.tabs].find(([, host]) => host.session === session) ?? [];
    const current = tab ? 'editor' : session === this.sideBarSession ? 'sideBar' : preferredLocation();
    this.markActive(session);
    if ((location ?? current) === 'sideBar') {
      await this.showInSideBar(session);
      this.sideBar?.host.post(message);
      panel?.dispose();
    } else {
      // A double click gets here twice, and revealing a page that is still being made can leave it blank.
      if (!(tab?.loading && panel?.active)) panel?.reveal();
      const host = tab ?? this.newTab();
      this.bind(host, session);
      host.post(message);
      if (session === this.sideBarSession) this.emptySideBar();
    }
  }

  /**
   * Makes a chat, unless the user closes its tab first. The page comes before the session, since its composer needs none:
   * the store and the agent have until a prompt is typed, and starting them would take the cores that the page needs.
   */
  async showNew(wanted: NewSession): Promise<Session | undefined> {
    const tab = preferredLocation() === 'editor' ? this.newTab() : undefined;
    const panel = () => [...this.tabs].find(([, host]) => host === tab)?.[0];
    await Promise.race([tab?.loaded, sleep(PAGE_MS)]);
    if (tab && !panel()) return undefined;
    const session = await this.sessions.create(wanted).catch((error: unknown) => {
      panel()?.dispose();
      throw error;
    });
    if (!tab) await this.showChat(session);
    else if (!panel()) this.closeIfUnused(session);
    else this.bind(tab, session);
    if (panel()?.active) this.markActive(session);
    return session;
  }

  /** Plays a sound in any chat page, also a hidden one. In a remote window only a page runs on the user's own machine. */
  chime(): void {
    const host = [...this.tabs.values(), this.sideBar?.host].find((host) => host && !host.loading);
    void host?.surface.webview.postMessage({ type: 'chime' } satisfies HostMessage);
  }

  private newTab(): ChatHost {
    const chatColumn = [...this.tabs.keys()].at(-1)?.viewColumn;
    const hasEditors = vscode.window.tabGroups.activeTabGroup.tabs.length > 0;
    const column = chatColumn ?? (hasEditors ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
    return this.hostTab(vscode.window.createWebviewPanel(TAB, 'Chat', column, KEEP_PAGE));
  }

  private hostTab(panel: vscode.WebviewPanel): ChatHost {
    const host = this.host(panel);
    panel.iconPath = tabIcon();
    webviewPage(panel.webview, this.context.extensionUri, 'chat');
    this.tabs.set(panel, host);
    panel.onDidChangeViewState(() => panel.active && host.session && this.markActive(host.session));
    panel.onDidDispose(() => {
      const { session } = host;
      this.tabs.delete(panel);
      host.dispose();
      if (session) this.closeIfUnused(session);
    });
    return host;
  }

  /** A session outlives its tab, unless nothing has happened in it. */
  private closeIfUnused(session: Session): void {
    const unused = session.isEmpty && session.state.way === 'chat' && session !== this.sideBarSession;
    if (unused) this.sessions.close(session).catch(showError);
  }

  private async restoreTab(panel: vscode.WebviewPanel, state?: { sessionId?: string }): Promise<void> {
    if (!state?.sessionId) return void panel.dispose();
    const host = this.hostTab(panel);
    try {
      const [session] = await Promise.all([this.sessions.open(state.sessionId), this.sessions.restore()]);
      if (!this.tabs.has(panel)) return;
      // VS Code revives a tab only when it comes to the front, by when the session may have been given another.
      const twin = [...this.tabs].find(([, other]) => other.session === session);
      this.bind(host, session);
      twin?.[1].clear();
      twin?.[0].dispose();
      if (panel.active || !this.latest) this.markActive(session);
    } catch (error) {
      panel.dispose();
      showError(error);
    }
  }

  /** An orphan can tell only its title, so that is how its session is found. */
  private async replaceOrphan(orphan: vscode.Tab): Promise<void> {
    await this.sessions.restore();
    const shown = new Set([...this.tabs.values(), this.sideBar?.host].map((host) => host?.session));
    const session = this.sessions.list().findLast((open) => !shown.has(open) && tabTitle(open.state) === orphan.label);
    if (session) {
      const place = { viewColumn: orphan.group.viewColumn, preserveFocus: true };
      this.bind(this.hostTab(vscode.window.createWebviewPanel(TAB, orphan.label, place, KEEP_PAGE)), session);
    }
    await vscode.window.tabGroups.close(orphan, true);
  }

  private async resolveSideBar(view: vscode.WebviewView, state?: { sessionId?: string }): Promise<void> {
    const host = this.host(view);
    this.sideBar = { view, host };
    view.onDidDispose(() => {
      host.dispose();
      if (this.sideBar?.view === view) this.sideBar = undefined;
    });
    await this.sessions.restore();
    const session =
      this.sideBarSession ?? this.sessions.get(state?.sessionId ?? this.context.workspaceState.get(SIDE_BAR, ''));
    if (session) this.fillSideBar(session);
    else this.emptySideBar();
  }

  private async showInSideBar(session: Session): Promise<void> {
    this.sideBarSession = session;
    await vscode.commands.executeCommand('setContext', 'muster.chatInSideBar', true);
    const resolved = this.sideBar ? undefined : new Promise<void>((resolve) => (this.onSideBarFilled = resolve));
    this.fillSideBar(session);
    await Promise.all([vscode.commands.executeCommand(`${SIDE_BAR}.focus`), resolved]);
  }

  private fillSideBar(session: Session): void {
    this.sideBarSession = session;
    void this.context.workspaceState.update(SIDE_BAR, session.id);
    if (!this.sideBar) return;
    const { view, host } = this.sideBar;
    if (!host.session) webviewPage(view.webview, this.context.extensionUri, 'chat');
    this.bind(host, session);
    this.onSideBarFilled?.();
  }

  /** The view is there only while it has a session. */
  private emptySideBar(): void {
    this.sideBarSession = undefined;
    this.sideBar?.host.clear();
    if (this.sideBar) this.sideBar.view.webview.html = '';
    void this.context.workspaceState.update(SIDE_BAR, undefined);
    void vscode.commands.executeCommand('setContext', 'muster.chatInSideBar', false);
  }

  private host(surface: ChatSurface): ChatHost {
    return new ChatHost(surface, this.callsFor, (session) => session === this.latest || this.markActive(session));
  }

  private bind(host: ChatHost, session: Session): void {
    host.show(session);
    this.retitle(session);
  }

  private retitle(session: Session): void {
    for (const [panel, host] of this.tabs) if (host.session === session) panel.title = tabTitle(session.state);
    if (this.sideBar?.host.session === session) this.sideBar.view.title = tabTitle(session.state);
  }

  private remove(session: Session): void {
    if (this.latest === session) this.latest = undefined;
    if (this.sideBarSession === session) this.emptySideBar();
    for (const [panel, host] of this.tabs) if (host.session === session) panel.dispose();
  }
}

const preferredLocation = (): Location => vscode.workspace.getConfiguration('muster.chat').get('location', 'editor');

const tabTitle = (state: Session['state']): string => oneLine(titleOf(state), TAB_TITLE_CHARS);
