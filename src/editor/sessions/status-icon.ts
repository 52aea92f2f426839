import * as vscode from 'vscode';
import type { SessionState, Status } from '../../core/state';

/** None spins: a tree that animates costs CPU for as long as an agent works. */
const ICONS: Record<Status, [icon: string, colour?: string]> = {
  starting: ['circle-large-outline', 'charts.blue'],
  working: ['play-circle', 'charts.blue'],
  waiting: ['bell-dot', 'list.warningForeground'],
  idle: ['pass'],
  failed: ['error', 'list.errorForeground'],
  stopped: ['circle-slash', 'disabledForeground'],
  unknown: ['question'],
};

export function statusIcon({ status, unread }: SessionState): vscode.ThemeIcon {
  const [icon, colour] = unread && status === 'idle' ? ['pass-filled', 'charts.green'] : ICONS[status];
  return new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
}
