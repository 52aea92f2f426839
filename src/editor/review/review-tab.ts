import * as vscode from 'vscode';
import { titleOf } from '../../core/state';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { showDiffs, type Diff } from './diffs';
import type { OpenChanges } from './open-changes';

/** The multi-file diff of a session's changes. While it is in front, its title bar has Keep All and Undo All. */
export class ReviewTab {
  /** VS Code tells nothing of such a tab but its label. */
  private shown?: { title: string; session: Session };
  private offered = false;

  constructor(
    { context }: Editor,
    private readonly changes: OpenChanges,
  ) {
    const { tabGroups } = vscode.window;
    const update = () => this.update();
    context.subscriptions.push(
      tabGroups.onDidChangeTabs(update),
      tabGroups.onDidChangeTabGroups(update),
      changes.onChange(update),
    );
  }

  /** Its session, if it is in front and something still awaits review. */
  get inFront(): Session | undefined {
    const { shown } = this;
    const isInFront = shown && vscode.window.tabGroups.activeTabGroup.activeTab?.label.startsWith(`${shown.title} (`);
    return isInFront && this.changes.filesOf(shown.session).length > 0 ? shown.session : undefined;
  }

  async show(session: Session, diffs: Diff[]): Promise<void> {
    this.shown = { title: `Changes of ${titleOf(session.state)}`, session };
    await showDiffs(diffs, this.shown.title);
    this.update();
  }

  private update(): void {
    if (this.offered === Boolean(this.inFront)) return;
    this.offered = !this.offered;
    void vscode.commands.executeCommand('setContext', 'muster.reviewInFront', this.offered);
  }
}
