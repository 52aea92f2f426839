import * as vscode from 'vscode';
import type { Status } from '../../core/state';
import type { Editor } from '../editor';

/** Counts the sessions that work and those that wait, and is gone while there are none. */
export function registerStatusBar({ context, sessions }: Editor): void {
  const item = vscode.window.createStatusBarItem('muster.status', vscode.StatusBarAlignment.Right);
  item.name = 'Muster Sessions';
  const refresh = () => {
    const all = sessions.list();
    const withStatus = (status: Status) => all.filter(({ state }) => state.status === status);
    const [working, waiting] = [withStatus('working'), withStatus('waiting')];
    const parts = [
      { icon: 'pulse', count: working.length, words: 'working' },
      { icon: 'bell-dot', count: waiting.length, words: waiting.length === 1 ? 'needs you' : 'need you' },
    ].filter(({ count }) => count > 0);
    if (parts.length === 0) return item.hide();
    const label = `Muster: ${parts.map(({ count, words }) => `${count} ${words}`).join(', ')}`;
    const next = waiting[0] ?? (working.length === 1 ? working[0] : undefined);
    item.text = parts.map(({ icon, count, words }) => `$(${icon}) ${count} ${words}`).join('  ');
    item.tooltip = label;
    item.accessibilityInformation = { label };
    item.backgroundColor = waiting.length > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.command = { title: 'Show', command: 'muster.switchSession', arguments: next && [next.id] };
    item.show();
  };
  context.subscriptions.push(
    item,
    sessions.onRemoved(refresh),
    sessions.onChange(({ keys }) => keys.includes('status') && refresh()),
  );
}
