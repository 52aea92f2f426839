import * as vscode from 'vscode';
import type { Notice } from '../../core/notice';
import type { Session } from '../../sessions/session';
import { plain, showError } from '../messages';

/** Shows a session's notice as a notification whose buttons run its actions. */
export function offer(session: Session, { severity, title, detail, output, actions = [] }: Notice): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  const buttons = actions.map((action) => ({ title: action.label, action }));
  // A command line fits a notification, and a screenful does not.
  const text = [title, detail, output?.includes('\n') ? undefined : output].filter(Boolean).join(' ');
  const shown = { info, warning, error }[severity](plain(text), ...buttons);
  Promise.resolve(shown)
    .then((picked) => picked && session.runAction(picked.action))
    .catch(showError);
}
