import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionEvent } from '../../core/events';
import { noticeOf, type Notice } from '../../core/notice';
import type { Link, SessionContext } from '../../core/runtime';
import { SignInNeeded } from './errors';

/** With waits that double from half a second, this covers a restart of the server or half a minute offline. */
const TRIES = 6;

const RECONNECTING: Notice = { severity: 'warning', title: 'The connection was lost. Reconnecting…' };

/** A link to a remote agent that connects again and resumes its session when the connection drops. */
export async function reconnecting(
  context: SessionContext,
  firstWaitMs: number,
  open: (context: SessionContext, onLost: () => void) => Promise<Link>,
): Promise<Link> {
  const closing = new AbortController();
  const signal = AbortSignal.any([context.signal, closing.signal]);
  let { agentSessionId, options } = context;
  let current: Promise<Link>;

  const emit = (event: SessionEvent) => {
    if (event.type === 'report') ({ agentSessionId = agentSessionId, options = options } = event.report);
    context.emit(event);
  };
  const onLost = () => {
    current = reconnect();
    current.catch((error: unknown) => signal.aborted || context.emit({ type: 'closed', notice: noticeOf(error) }));
  };
  const connect = () => open({ ...context, emit, signal, agentSessionId, options }, onLost);

  async function reconnect(): Promise<Link> {
    context.emit({ type: 'banner', key: 'connection', notice: RECONNECTING });
    for (let tried = 0; ; tried++) {
      await sleep(firstWaitMs * 2 ** tried, undefined, { signal });
      try {
        const link = await connect();
        context.emit({ type: 'banner', key: 'connection' });
        return link;
      } catch (error) {
        if (tried + 1 === TRIES || error instanceof SignInNeeded) throw error;
      }
    }
  }

  const first = await (current = connect());
  const calls = Object.entries(first).flatMap(([name, member]) =>
    typeof member === 'function'
      ? [[name, async (...args: unknown[]) => Reflect.apply(Reflect.get(await current, name), undefined, args)]]
      : [],
  );
  return {
    ...first,
    ...Object.fromEntries(calls),
    async close() {
      closing.abort();
      await current.then((link) => link.close()).catch(() => {});
    },
  };
}
