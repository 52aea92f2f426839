import { basename } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../core/notice';
import { titleOf, type SessionSummary, type Way } from '../../core/state';
import { Throttle } from '../../sessions/throttle';
import type { Editor } from '../editor';
import { byDay } from './days';
import type { OutsideSession, OutsideSessions } from './outside-sessions';

/** A few screenfuls. */
const PAGE_SESSIONS = 100;
/** Another window that streams a reply writes five times a second. */
const REFRESH_MS = 250;
const ALL_FOLDERS = 'muster.history.allFolders';

const WAY_ICONS: Record<Way, string> = { chat: 'comment', terminal: 'terminal', ide: 'window' };

export type Entry = SessionSummary | OutsideSession;

export interface Row extends vscode.TreeItem {
  entry?: Entry;
  children?: Row[];
}

const commandRow = (label: string, icon: string, command: string): Row => ({
  id: command,
  label,
  iconPath: new vscode.ThemeIcon(icon),
  command: { title: label, command },
});

/** Every stored session, by day. It reads the store only while it is in view. */
export class HistoryTree {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.TreeView<Row>;
  private readonly refreshing = new Throttle(REFRESH_MS, () => void this.refresh());
  private rows?: Promise<Row[]>;
  private latestRead?: Promise<Row[]>;
  private limit = PAGE_SESSIONS;

  constructor(
    private readonly editor: Editor,
    private readonly outside: OutsideSessions,
  ) {
    this.view = vscode.window.createTreeView<Row>('muster.history', {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row,
        getChildren: (parent) => parent?.children ?? (this.rows ??= this.read()),
      },
    });
    const refresh = () => this.view.visible && this.rows && this.refreshing.request();
    editor.context.subscriptions.push(
      this.view,
      this.changed,
      { dispose: () => this.refreshing.cancel() },
      editor.store.onListChange(refresh),
      outside.onChange(refresh),
      this.view.onDidChangeVisibility(refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    );
    this.showScope();
  }

  get allFolders(): boolean {
    return this.editor.context.workspaceState.get(ALL_FOLDERS, false);
  }

  async setAllFolders(all: boolean): Promise<void> {
    const remembered = this.editor.context.workspaceState.update(ALL_FOLDERS, all);
    this.limit = PAGE_SESSIONS;
    this.showScope();
    await Promise.all([this.refresh(), remembered]);
  }

  showMore(): Promise<void> {
    this.limit += PAGE_SESSIONS;
    return this.refresh();
  }

  private showScope(): void {
    this.view.description = this.allFolders ? 'All folders' : 'This folder';
    void vscode.commands.executeCommand('setContext', ALL_FOLDERS, this.allFolders);
  }

  /** Drawing the same rows again would flicker and close a tooltip. */
  private async refresh(): Promise<void> {
    const after = (this.latestRead = this.read());
    const [drawn, wanted] = [await this.rows, await after];
    if (after !== this.latestRead || JSON.stringify(drawn) === JSON.stringify(wanted)) return;
    this.rows = after;
    this.changed.fire();
  }

  private async read(): Promise<Row[]> {
    const { store, sessions } = this.editor;
    const { limit } = this;
    try {
      const folders = this.allFolders ? undefined : await sessions.folderKeys();
      const [stored, outside] = await Promise.all([store.list({ folders, limit: limit + 1 }), this.outside.list()]);
      const all = [...stored, ...outside].sort(
        (a, b) => Number(b.pinned ?? 0) - Number(a.pinned ?? 0) || b.updatedAt - a.updatedAt,
      );
      const days = byDay(all.slice(0, limit), Date.now(), vscode.env.language);
      // Setting it counts as a change, and VS Code holds a second change back for 200 ms.
      if (this.view.message) this.view.message = undefined;
      if (!days.length) return [];
      return [
        ...days.map(([label, entries]): Row => ({
          id: label,
          label,
          collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
          children: entries.map((entry) => this.rowOf(entry, folders?.length !== 1)),
        })),
        ...(all.length > limit ? [commandRow('Show More', 'ellipsis', 'muster.history.showMore')] : []),
      ];
    } catch (error) {
      this.view.message = messageOf(error);
      return [];
    }
  }

  private rowOf(entry: Entry, withFolder: boolean): Row {
    const outside = 'outside' in entry;
    const title = titleOf(entry);
    const provider = title.startsWith(`${entry.providerName} #`) ? undefined : entry.providerName;
    const facts = [provider, withFolder && basename(entry.folder), outside && 'outside Muster'].filter(Boolean);
    return {
      entry,
      id: entry.id,
      label: title,
      description: facts.join(' · '),
      tooltip: [title, entry.providerName, entry.cwd, timeOf(entry.updatedAt)].join('\n'),
      iconPath: new vscode.ThemeIcon(outside ? 'link-external' : WAY_ICONS[entry.way]),
      accessibilityInformation: { label: [title, ...facts, ...(entry.pinned ? ['pinned'] : [])].join(', ') },
      contextValue: outside ? 'outside' : entry.pinned ? 'stored pinned' : 'stored unpinned',
      command: { title: 'Open', command: 'muster.history.open', arguments: [{ entry }] },
    };
  }
}

let timeFormat: Intl.DateTimeFormat | undefined;

/** Making a format takes longer than using it a hundred times. */
function timeOf(time: number): string {
  timeFormat ??= new Intl.DateTimeFormat(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });
  return timeFormat.format(time);
}
