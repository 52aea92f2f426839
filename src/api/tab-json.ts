// A session as the HTTP routes describe it.
import { outline } from '../core/outline';
import type { PermissionRequest } from '../core/requests';
import { isRewound, modeOf, titleOf, type Status } from '../core/state';
import type { Session } from '../sessions/session';

const DEFAULT_PAGE_ITEMS = 50;

/** A prompt on its way to the agent counts as work, or a script would take the turn for finished before it began. */
function statusOf({ state: { status }, outbox }: Session): Status {
  const isAtRest = status === 'idle' || status === 'failed' || status === 'stopped';
  return isAtRest && outbox.hasNext ? 'working' : status;
}

/** Worth waiting for. A terminal agent's status is unknown from its launch until it takes up its prompt. */
export function isBusy(session: Session): boolean {
  const { inTurn, foreign } = session.state;
  const status = statusOf(session);
  return status === 'starting' || status === 'working' || (status === 'unknown' && inTurn && !foreign);
}

const permissionJson = ({ id, title, tool, choices, at }: PermissionRequest) => ({
  id,
  title,
  at,
  tool,
  options: choices.map(({ id: optionId, name, kind }) => ({ id: optionId, optionId, name, kind })),
});

export function tabSummary(session: Session) {
  const { state } = session;
  const { id, providerId, providerName, way, cwd, createdAt, updatedAt, requests, usage, foreign } = state;
  const mode = modeOf(state);
  return {
    id,
    agentId: providerId,
    agentName: providerName,
    title: titleOf(state),
    way,
    cwd,
    status: statusOf(session),
    modeId: mode?.value,
    modes: mode?.choices?.map(({ value, name, description }) => ({ id: value, name, description })) ?? [],
    permissions: requests.filter((request) => request.kind === 'permission').map(permissionJson),
    questions: requests.filter((request) => request.kind !== 'permission'),
    queued: state.queue.length,
    notices: Object.values(state.banners).map(({ severity, title, detail, output }) => ({
      severity,
      title,
      detail,
      output,
    })),
    usage,
    readOnly: foreign,
    createdAt,
    updatedAt,
  };
}

/** With a page of its transcript: the last one, unless `from` is given. */
export async function tabJson(session: Session, page: { from?: number; limit?: number } = {}) {
  // Taken before the page is read, so that "idle" never comes with a transcript that lacks the turn's end.
  const summary = tabSummary(session);
  const { total } = session.journal;
  const { limit = DEFAULT_PAGE_ITEMS, from = Math.max(0, total - limit) } = page;
  const items = await session.journal.read(from, Math.min(total, from + limit));
  const transcript = items.flatMap(([index, item]) =>
    isRewound(session.state, index) ? [] : [{ index, ...outline(item) }],
  );
  return { ...summary, total, transcript };
}
