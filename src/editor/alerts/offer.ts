import * as vscode from 'vscode';
import type { Notice } from '../../core/notice';
import type { Session } from '../../sessions/session';
import { plain, showError } from '../messages';

/** Shows a session's notice as a notification whose buttons run its actions. */
export function offer(session: Session, { severity, title, detail, actions = [] }: Notice): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  const buttons = actions.map((action) => ({ title: action.label, action }));
  const shown = { info, warning, error }[severity](plain(detail ? `${title} ${detail}` : title), ...buttons);
  Promise.resolve(shown)
    .then((picked) => picked && session.runAction(picked.action))
    .catch(showError);
}
