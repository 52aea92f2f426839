import * as vscode from 'vscode';
import { modeOf, STATUS_WORDS, titleOf, valueNameOf, type SessionState } from '../../core/state';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { statusIcon } from './status-icon';

const SHOWN: (keyof SessionState)[] = [
  'status',
  'unread',
  'name',
  'agentTitle',
  'opening',
  'foreign',
  'way',
  'abilities',
  'options',
];

/** What a row says beside the title. */
export function describeSession(state: SessionState): string {
  const provider = titleOf(state).startsWith(`${state.providerName} #`) ? undefined : state.providerName;
  const status = state.foreign ? 'in another window' : STATUS_WORDS[state.status];
  return [status, provider, state.way === 'terminal' && 'terminal'].filter(Boolean).join(' · ');
}

function rowOf({ state }: Session, sharesSessions: boolean): vscode.TreeItem {
  const title = titleOf(state);
  const mode = modeOf(state);
  const spoken = [
    title,
    STATUS_WORDS[state.status],
    state.unread && 'unread',
    state.providerName,
    state.foreign && 'in another window',
  ];
  return {
    id: state.id,
    label: title,
    description: describeSession(state),
    iconPath: statusIcon(state),
    tooltip: [title, describeSession(state), mode && `Mode: ${valueNameOf(mode)}`, state.cwd]
      .filter(Boolean)
      .join('\n'),
    accessibilityInformation: { label: spoken.filter(Boolean).join(', ') },
    // Menus match these words, as in `viewItem =~ /\bterminal\b/`.
    contextValue: [
      'session',
      `way-${state.way}`,
      state.status,
      state.foreign ? 'foreign' : 'owned',
      sharesSessions && 'movable',
      ...state.abilities,
    ]
      .filter(Boolean)
      .join(' '),
    command: { title: 'Show', command: 'muster.switchSession', arguments: [state.id] },
  };
}

/** The window's open sessions, each with its status. */
export function registerSessionsTree({ context, sessions, views, catalog }: Editor): void {
  const changed = new vscode.EventEmitter<Session | undefined>();
  const tree = vscode.window.createTreeView<Session>('muster.sessions', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getParent: () => undefined,
      getTreeItem: async (session) =>
        rowOf(session, Boolean((await catalog.find(session.state.providerId))?.sharesSessions)),
      async getChildren(parent) {
        await sessions.restore();
        return parent ? [] : sessions.list().reverse();
      },
    },
  });
  context.subscriptions.push(
    tree,
    changed,
    sessions.onAdded(() => changed.fire(undefined)),
    sessions.onRemoved(() => changed.fire(undefined)),
    sessions.onChange(({ session, keys }) => {
      if (keys.includes('open')) changed.fire(undefined);
      else if (keys.some((key) => SHOWN.includes(key))) changed.fire(session);
    }),
    views.onActive((session) => {
      // It fails, harmlessly, for a session that is closed before the tree has drawn it.
      if (tree.visible && tree.selection[0] !== session)
        tree.reveal(session, { focus: false }).then(undefined, () => {});
    }),
  );
}
