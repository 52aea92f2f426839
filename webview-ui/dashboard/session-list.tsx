import { STATUS_WORDS, titleOf, type SessionState, type Status } from '../../src/core/state';
import { moment } from '../chat/format';
import { Icon } from '../shared/icon';
import type { Overview } from './overview';
import { HOME, NEW_SESSION, route, sessionAddress } from './route';

const STATUS_ICONS: Record<Status, string> = {
  starting: 'ellipsis',
  idle: 'circle-large',
  working: 'play-circle',
  waiting: 'bell-dot',
  failed: 'error',
  stopped: 'stop-circle',
  unknown: 'question',
};

export const folderName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

export function Count({ count, label }: { count: number; label: string }) {
  if (count === 0) return null;
  return (
    <span class="count">
      {count}
      <span class="screen-reader-only"> {label}</span>
    </span>
  );
}

export function SessionLine({ session: { providerName, status, foreign } }: { session: SessionState }) {
  return (
    <span class="session-line ellipsis">
      {providerName} · <span class={`is-${status}`}>{foreign ? 'in another window' : STATUS_WORDS[status]}</span>
    </span>
  );
}

function SessionRow({ session, isShown }: { session: SessionState; isShown: boolean }) {
  const { id, status, unread, updatedAt } = session;
  return (
    <li>
      <a class="nav-row" href={sessionAddress(id)} aria-current={isShown ? 'page' : undefined}>
        <Icon name={STATUS_ICONS[status]} class={`is-${status}`} />
        <span class="two-lines">
          <span class="row-line">
            <span class={unread ? 'ellipsis unread' : 'ellipsis'}>{titleOf(session)}</span>
            {unread && <span class="unread-dot" role="img" aria-label="unread" />}
          </span>
          <span class="row-line">
            <SessionLine session={session} />
            <span class="tag">{moment(updatedAt)}</span>
          </span>
        </span>
      </a>
    </li>
  );
}

export function SessionList({ overview }: { overview: Overview }) {
  const shown = route.value;
  const sessions = overview.sessions.value;
  return (
    <nav class="app-nav" aria-label="Sessions">
      <a class="nav-row to-inbox" href={HOME} aria-current={shown.page === 'home' ? 'page' : undefined}>
        <Icon name="inbox" />
        <span class="grow">Approvals</span>
        <Count count={overview.requestCount.value} label="waiting" />
      </a>
      <div class="nav-heading">
        <h2>Sessions</h2>
        <a class="button secondary" href={NEW_SESSION} aria-label="New Session">
          <Icon name="add" />
          New
        </a>
      </div>
      <ul>
        {sessions.toReversed().map((session) => (
          <SessionRow
            key={session.id}
            session={session}
            isShown={shown.page === 'session' && shown.id === session.id}
          />
        ))}
      </ul>
      {overview.window.value && sessions.length === 0 && <p class="nav-note">No session is open in this window.</p>}
    </nav>
  );
}
