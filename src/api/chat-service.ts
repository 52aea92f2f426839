import { hostname } from 'node:os';
import { Failure } from '../core/notice';
import type { ChatCalls } from '../core/protocol';
import { chatCalls } from '../sessions/calls';
import { Feed } from '../sessions/feed';
import type { Session } from '../sessions/session';
import type { Service } from './peer';
import { quoted } from './refusal';
import { chatParameters } from './schemas';
import type { ServedWindow } from './window';

/** Any other action may open a dialog, a terminal or a file in an editor that nobody is sitting at. */
const ACTIONS_WITHOUT_EDITOR = new Set([
  ...['retry', 'continue', 'stop', 'take-over', 'dismiss', 'start-afresh'],
  ...['ide.new-chat', 'ide.open-panel', 'ide.focus', 'ide.refresh', 'ide.dismiss', 'ide.reconnect'],
]);

/** One session, as a chat view outside the editor gets it. A script's reading does not mark it read, nor silence its alerts. */
export function chatService({ store }: ServedWindow, session: Session, reader: 'page' | 'script'): Service {
  const own = chatCalls(session, store);
  const calls: ChatCalls = {
    ...own,
    async runAction(action) {
      if (ACTIONS_WITHOUT_EDITOR.has(action.name)) return own.runAction(action);
      throw new Failure(`${quoted(action.label)} needs the editor.`, {
        detail: `Choose it in this chat in VS Code on ${hostname()}.`,
      });
    },
  };
  const view = () => (reader === 'page' ? session.view() : { dispose() {} });
  return { stream: (post) => new Feed(session, post, view), parameters: chatParameters, calls };
}
