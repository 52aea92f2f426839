import * as vscode from 'vscode';
import { messageOf } from '../../core/notice';
import type { Editor } from '../editor';
import { Alerts, SHOW } from './alerts';
import { offer } from './offer';
import { registerStatusBar } from './status-bar';

const isOn = (setting: string) => vscode.workspace.getConfiguration('muster.alerts').get(setting, true);

export function register(editor: Editor): void {
  const { context, sessions, catalog, views, log } = editor;
  const warn = (error: unknown) => log.warn(`An alert failed: ${messageOf(error)}`);
  const alerts = new Alerts({
    settingsOf: async (providerId) => (await catalog.find(providerId))?.settings ?? {},
    windowHasFocus: () => vscode.window.state.focused,
    alertsWhenFinished: () => isOn('finished'),
    notify(session, notice) {
      offer(session, notice);
      if (vscode.window.state.focused || !isOn('system')) return;
      // A system notification would show on the far machine. WSL alone can reach the user's desktop.
      if (vscode.env.remoteName && vscode.env.remoteName !== 'wsl') views.chime();
      const text = [notice.title, notice.detail].filter(Boolean).join(' ');
      import('./system-notification').then(({ notifySystem }) => notifySystem(text, vscode.env.remoteName)).catch(warn);
    },
  });
  // A notification may outlast its session's place in the tree.
  sessions.addAction(SHOW.name, async ({ id }) => views.show(await sessions.open(id)));
  context.subscriptions.push(
    alerts,
    sessions.observe({ event: (session, event) => alerts.event(session, event) }),
    sessions.onChange(({ session, previous }) => void alerts.changed(session, previous).catch(warn)),
    sessions.onRemoved((session) => alerts.forget(session)),
  );
  registerStatusBar(editor);
}
