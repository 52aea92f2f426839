import * as vscode from 'vscode';
import { oneLine } from '../../core/excerpt';
import { plainChoice, requestSubject, type Request } from '../../core/requests';
import { titleOf } from '../../core/state';
import { undisguised } from '../../core/undisguised';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';

/** More than fits a side bar; the tooltip and the card have it all. */
const LABEL_CHARS = 200;
const TOOLTIP_CHARS = 2000;

export interface Approval {
  session: Session;
  request: Request;
}

function iconOf(request: Request): string {
  if (request.kind !== 'permission') return request.kind === 'url' ? 'link-external' : 'question';
  return request.tool?.command ? 'terminal' : request.tool?.toolKind === 'edit' ? 'edit' : 'shield';
}

function rowOf({ session, request }: Approval): vscode.TreeItem {
  const subject = undisguised(requestSubject(request).slice(0, TOOLTIP_CHARS + 1));
  const label = oneLine(subject, LABEL_CHARS);
  const title = titleOf(session.state);
  const buttons =
    request.kind === 'permission'
      ? (['allow', 'reject'] as const).filter((verdict) => plainChoice(request, verdict))
      : ['question'];
  return {
    id: `${session.id} ${request.id}`,
    label,
    description: title,
    tooltip: subject.length > TOOLTIP_CHARS ? `${subject.slice(0, TOOLTIP_CHARS)}…` : subject,
    iconPath: new vscode.ThemeIcon(iconOf(request), new vscode.ThemeColor('list.warningForeground')),
    accessibilityInformation: { label: `${label}, asked in ${title}` },
    contextValue: ['request', ...buttons].join(' '),
    command: { title: 'Show', command: 'muster.switchSession', arguments: [session.id] },
  };
}

/** Everything that waits for the user, across sessions, with its count as a badge. */
export function registerApprovalsTree({ context, sessions }: Editor): void {
  const changed = new vscode.EventEmitter<void>();
  const tree = vscode.window.createTreeView<Approval>('muster.approvals', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: rowOf,
      getChildren: (parent) => (parent ? [] : sessions.requests()),
    },
  });
  const refresh = () => {
    const value = sessions.requests().length;
    tree.badge =
      value > 0 ? { value, tooltip: value === 1 ? '1 request needs you' : `${value} requests need you` } : undefined;
    changed.fire();
  };
  context.subscriptions.push(
    tree,
    changed,
    sessions.onRemoved(refresh),
    sessions.onChange(({ keys }) => keys.includes('requests') && refresh()),
  );
}
