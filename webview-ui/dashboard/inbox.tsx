import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { Emitter } from '../../src/core/lifecycle';
import type { HostMessage } from '../../src/core/protocol';
import type { Answer } from '../../src/core/requests';
import { titleOf, type SessionState } from '../../src/core/state';
import { ChatContext } from '../chat/context';
import { Requests } from '../chat/dock/requests';
import { ChatModel } from '../chat/model/chat-model';
import { Icon } from '../shared/icon';
import type { Overview } from './overview';
import { Blank, PaneHead } from './pane';
import { showProblem } from './problem';
import { sessionAddress } from './route';

/** When a card goes, the next slides under the finger. A press this soon was meant for the one that went. */
const MISTAP_MS = 500;

/** The chat's own cards, fed from the overview, so that the inbox needs no socket for each session. */
function useCards(overview: Overview, session: SessionState): ChatModel {
  const { id: sessionId } = session;
  const [chat, host] = useMemo(() => {
    const messages = new Emitter<HostMessage>();
    const model = new ChatModel({
      listen: (listener) => messages.on(listener).dispose,
      post(message) {
        if (message.type !== 'call' || message.method !== 'answer') return;
        void overview.calls
          .call('answer', sessionId, ...(message.args as [string, Answer]))
          .catch(showProblem)
          .then((value) => messages.fire({ type: 'result', id: message.id!, value }));
      },
    });
    return [model, messages] as const;
  }, [overview, sessionId]);
  useLayoutEffect(() => chat.connect(), [chat]);
  useLayoutEffect(() => host.fire({ type: 'snapshot', seq: 0, state: session, total: 0, items: [] }), [host, session]);
  return chat;
}

function Waiting({ overview, session }: { overview: Overview; session: SessionState }) {
  return (
    <li>
      <a class="asker" href={sessionAddress(session.id)}>
        <span class="ellipsis">{titleOf(session)}</span>
        <span class="tag">{session.providerName}</span>
        <Icon name="chevron-right" />
      </a>
      <ChatContext.Provider value={useCards(overview, session)}>
        <div class="chat">
          <Requests />
        </div>
      </ChatContext.Provider>
    </li>
  );
}

export function Inbox({ overview }: { overview: Overview }) {
  const since = ({ requests }: SessionState) => requests[0]?.at ?? 0;
  const waiting = overview.sessions.value.filter(({ requests }) => requests.length > 0);
  waiting.sort((a, b) => since(a) - since(b));

  const order = waiting.map(({ id }) => `${id} `).join('');
  const layout = useRef({ order, movedAt: -Infinity });
  layout.current = {
    order,
    movedAt: order.startsWith(layout.current.order) ? layout.current.movedAt : performance.now(),
  };
  function ignoreMistap(event: MouseEvent) {
    if (performance.now() - layout.current.movedAt > MISTAP_MS || !(event.target as Element).closest('.buttons'))
      return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <>
      <PaneHead>
        <h2>Approvals</h2>
      </PaneHead>
      {waiting.length > 0 ? (
        <ul class="inbox" onClickCapture={ignoreMistap}>
          {waiting.map((session) => (
            <Waiting key={session.id} overview={overview} session={session} />
          ))}
        </ul>
      ) : (
        <Blank icon="check-all" title="No agent is waiting for you." />
      )}
    </>
  );
}
