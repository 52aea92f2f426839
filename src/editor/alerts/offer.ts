import type { Notice } from '../../core/notice';
import type { Session } from '../../sessions/session';
import { notify, showError } from '../messages';

/** Shows a session's notice as a notification whose buttons run its actions. */
export function offer(session: Session, { severity, title, detail, output, actions = [] }: Notice): void {
  const buttons = actions.map((action) => ({ title: action.label, action }));
  // A command line fits a notification, and a screenful does not.
  const text = [title, detail, output?.includes('\n') ? undefined : output].filter(Boolean).join(' ');
  notify(severity, text, ...buttons)
    .then((picked) => picked && session.runAction(picked.action))
    .catch(showError);
}
