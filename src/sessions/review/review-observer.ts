import type { ToolCall } from '../../core/items';
import type { Log } from '../../core/lifecycle';
import { HAND_OFF, messageOf } from '../../core/notice';
import type { QuotaMeter } from '../../core/state';
import type { SessionObserver } from '../observer';
import type { Session } from '../session';
import type { Reviews } from './reviews';
import type { Turns } from './turns';

const QUOTA_BANNER = 'quota-spent';

const editsFiles = ({ toolKind, content }: ToolCall): boolean =>
  ['edit', 'delete', 'move'].includes(toolKind) || content.some(({ kind }) => kind === 'diff');

function offerHandOff(session: Session, quota: QuotaMeter[] = []): void {
  const spent = quota.find(({ usedPercent = 0 }) => usedPercent >= 100);
  if (!spent && !session.state.banners[QUOTA_BANNER]) return;
  const notice = spent && {
    severity: 'warning' as const,
    title: `${session.state.providerName} has used up its quota (${spent.label}).`,
    detail: 'Another agent can take over from here.',
    actions: [HAND_OFF],
  };
  session.emit({ type: 'banner', key: QUOTA_BANNER, notice });
}

/** Passes on what review needs to know, in order. `load` always gives the same promise, and is called only then. */
export function reviewObserver(load: () => Promise<Reviews>, log: Log): SessionObserver {
  const tell = (session: Session, step: (turns: Turns) => Promise<void>) =>
    load()
      .then(async (reviews) => step((await reviews.of(session)).turns))
      .catch((error) => log.error(`Review failed: ${messageOf(error)}`));

  return {
    abilities: ['rewind'],
    drafting: (session) => void tell(session, (turns) => turns.warm()),
    beforeTurn: (session) => tell(session, (turns) => turns.prepare()),
    deleted: async (sessionId) => (await load()).forget(sessionId),
    event(session, event) {
      const { turn = 0, way } = session.state;
      if (event.type === 'tool') {
        const tool = session.journal.tool(event.id);
        if (tool && editsFiles(tool)) void tell(session, (turns) => turns.edited(tool));
      } else if (event.type === 'prompt' && !event.steered) void tell(session, (turns) => turns.begin(turn));
      else if (event.type === 'turn-end') void tell(session, (turns) => turns.end());
      else if (event.type === 'status' && event.status === 'unknown') void tell(session, (turns) => turns.watch());
      else if (event.type === 'status' && event.status === 'idle' && way !== 'chat')
        void tell(session, (turns) => turns.ready());
      else if (event.type === 'report' && 'quota' in event.report) offerHandOff(session, event.report.quota);
    },
  };
}
