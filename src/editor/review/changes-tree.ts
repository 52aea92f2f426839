import { posix } from 'node:path';
import * as vscode from 'vscode';
import { titleOf } from '../../core/state';
import { countFiles } from '../../sessions/review/session-review';
import type { Session } from '../../sessions/session';
import type { OpenChanges, OpenFile } from './open-changes';
import { describeFile, groupsOf, type Group } from './wording';

/** Beyond this, a group is too long to read. Its buttons still act on all of it. */
const MAX_ROWS = 2000;

/** A session, one of its groups, or a file. */
export class ChangeNode {
  constructor(
    readonly session: Session,
    readonly files: OpenFile[],
    readonly kind: 'session' | 'group' | 'file',
    readonly group?: Group<OpenFile>,
  ) {}
}

export class ChangesTree {
  constructor(private readonly changes: OpenChanges) {}

  async children(node?: ChangeNode): Promise<ChangeNode[]> {
    const changes = await this.changes.current();
    if (!node) return changes.sessions().map((session) => new ChangeNode(session, changes.filesOf(session), 'session'));
    const { session, files, kind } = node;
    if (kind === 'session')
      return groupsOf(files, ({ file }) => file).map((group) => new ChangeNode(session, group.files, 'group', group));
    return kind === 'group' ? files.slice(0, MAX_ROWS).map((file) => new ChangeNode(session, [file], 'file')) : [];
  }

  item(node: ChangeNode): vscode.TreeItem {
    const { session, files, kind, group } = node;
    const { Expanded } = vscode.TreeItemCollapsibleState;
    if (kind === 'file') {
      const { file, uri } = files[0]!;
      const about = describeFile(file);
      return {
        id: `${session.id}:file:${file.path}`,
        resourceUri: uri,
        description: [posix.dirname(file.path).replace(/^\.$/, ''), about].filter(Boolean).join(' · '),
        tooltip: `${file.path}\n${about}`,
        accessibilityInformation: { label: `${file.path}, ${about}` },
        contextValue: kind,
        command: { command: 'muster.openChange', title: 'Open Changes', arguments: [node] },
      };
    }
    const shown = group && files.length > MAX_ROWS ? `first ${MAX_ROWS} of ` : '';
    return {
      id: `${session.id}:${group?.title ?? ''}`,
      label: group?.title ?? titleOf(session.state),
      description: group ? `${shown}${files.length}` : `${session.state.providerName} · ${countFiles(files.length)}`,
      iconPath: group ? undefined : new vscode.ThemeIcon('comment-discussion'),
      collapsibleState: Expanded,
      contextValue: kind,
    };
  }
}
