import { useMemo } from 'preact/hooks';
import { titleOf, type SessionState } from '../../src/core/state';
import { Chat } from '../chat/chat';
import { counted } from '../chat/format';
import { IconButton } from '../shared/button';
import { Icon } from '../shared/icon';
import type { Overview } from './overview';
import { Blank, PaneHead } from './pane';
import { showProblem } from './problem';
import { HOME } from './route';
import { SessionLine } from './session-list';

async function close(overview: Overview, session: SessionState): Promise<void> {
  const question = session.inTurn ? 'is still working. Stop and close it?' : 'will stay in the history. Close it?';
  if (!confirm(`"${titleOf(session)}" ${question}`)) return;
  await overview.calls.call('close', session.id);
  location.replace(HOME);
}

function SessionChat({ overview, id }: { overview: Overview; id: string }) {
  const link = useMemo(() => overview.linkTo(id), [overview, id]);
  const unsent = link.channel.state.value === 'lost' ? link.channel.unsentPrompts.value : 0;
  const chat = useMemo(() => <Chat transport={link} />, [link]);
  return (
    <>
      <div role="status">
        {unsent > 0 && (
          <div class="strip">
            <Icon name="history" />
            {counted(unsent, 'prompt')} will go once the connection is back.
          </div>
        )}
      </div>
      <div class="pane-body">{chat}</div>
    </>
  );
}

export function SessionPane({ overview, id }: { overview: Overview; id: string }) {
  const session = overview.sessions.value.find((open) => open.id === id);
  const waiting = overview.requestCount.value - (session?.requests.length ?? 0);
  if (!session) {
    return (
      <>
        <PaneHead waiting={waiting}>
          <h2>Session</h2>
        </PaneHead>
        <Blank icon="archive" title="This session is not open.">
          VS Code can open it again from its history.
        </Blank>
      </>
    );
  }
  return (
    <>
      <PaneHead waiting={waiting}>
        <div class="two-lines">
          <h2 class="ellipsis">{titleOf(session)}</h2>
          <SessionLine session={session} />
        </div>
        <IconButton icon="archive" label="Close Session" onClick={() => close(overview, session).catch(showProblem)} />
      </PaneHead>
      <SessionChat overview={overview} id={id} />
    </>
  );
}
