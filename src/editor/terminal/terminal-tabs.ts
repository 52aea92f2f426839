import * as vscode from 'vscode';
import type { Notice } from '../../core/notice';
import { titleOf, type SessionState } from '../../core/state';
import type { Session } from '../../sessions/session';
import { offer } from '../alerts/offer';
import type { Editor } from '../editor';
import { TerminalTab } from './terminal-tab';

/** An agent that is merely starting has reported by then. */
const HELD_NOTICE_MS = 5000;

const holdsPrompt = ({ way, status, queue, foreign }: SessionState) =>
  way === 'terminal' && status === 'unknown' && queue.length > 0 && !foreign;

const heldNotice = (state: SessionState): Notice => ({
  severity: 'warning',
  title: `Your prompt for "${titleOf(state)}" is waiting.`,
  detail: `${state.providerName} has not reported that it is ready. Paste it once the terminal shows its input, then press Enter.`,
  actions: [{ label: 'Paste', name: 'paste-held' }],
});

/** The terminals of a window's sessions. A terminal has no room for a chat's banners, so those show as notices. */
export class TerminalTabs {
  private readonly tabs = new Map<Session, TerminalTab>();
  private readonly heldTimers = new Map<Session, NodeJS.Timeout>();

  constructor(private readonly editor: Editor) {
    const { sessions, context } = editor;
    context.subscriptions.push(
      sessions.onChange(({ session, previous }) => this.follow(session, previous)),
      sessions.onRemoved((session) => this.forget(session)),
      vscode.window.tabGroups.onDidChangeTabs(() => this.tabs.forEach((tab) => tab.updateViewing())),
      { dispose: () => this.heldTimers.forEach(clearTimeout) },
    );
  }

  sizeOf(sessionId: string): vscode.TerminalDimensions | undefined {
    const session = this.editor.sessions.get(sessionId);
    return session && this.tabs.get(session)?.size;
  }

  /** Starts the agent too, if it is not running. */
  async show(session: Session): Promise<void> {
    if (session.state.foreign) return this.editor.views.showChat(session);
    (this.tabs.get(session) ?? this.newTab(session)).terminal.show();
    session.start();
  }

  private newTab(session: Session): TerminalTab {
    const { views } = this.editor;
    const inPanel = vscode.workspace.getConfiguration('muster.terminal').get('location') === 'panel';
    const tab: TerminalTab = new TerminalTab(session, {
      location: inPanel ? vscode.TerminalLocation.Panel : { viewColumn: agentColumn() },
      isTaken: (name) => [...this.tabs].some(([owner, other]) => owner !== session && other.name === name),
      focused: () => views.markActive(session),
      closed: () => this.tabs.get(session) === tab && this.tabs.delete(session),
    });
    this.tabs.set(session, tab);
    return tab;
  }

  private follow(session: Session, previous: SessionState): void {
    const { state } = session;
    if (state.way !== 'terminal') return this.forget(session);
    this.tabs.get(session)?.update();
    for (const [key, notice] of Object.entries(state.banners)) {
      if (notice.severity !== 'info' && notice.title !== previous.banners[key]?.title) offer(session, notice);
    }
    if (holdsPrompt(state) && holdsPrompt(previous) && state.queue.length <= previous.queue.length) return;
    clearTimeout(this.heldTimers.get(session));
    if (!holdsPrompt(state)) return;
    this.heldTimers.set(
      session,
      setTimeout(() => offer(session, heldNotice(session.state)), HELD_NOTICE_MS),
    );
  }

  private forget(session: Session): void {
    clearTimeout(this.heldTimers.get(session));
    this.heldTimers.delete(session);
    this.tabs.get(session)?.terminal.dispose();
    this.tabs.delete(session);
  }
}

/** Beside the code, with the other agents' tabs. */
function agentColumn(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isAgentTab = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputTerminal ||
    (input instanceof vscode.TabInputWebview && input.viewType.endsWith('muster.chat'));
  const group = all.findLast(({ tabs }) => tabs.some(isAgentTab));
  return group?.viewColumn ?? (activeTabGroup.tabs.length > 0 ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
}
