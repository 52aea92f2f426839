import { useEffect, useState } from 'preact/hooks';
import type { Definition } from '../../src/core/dashboard';
import type { Way } from '../../src/core/state';
import { Icon } from '../shared/icon';
import type { Overview } from './overview';
import { Blank, PaneHead } from './pane';
import { showProblem } from './problem';
import { sessionAddress } from './route';

const WAY_ICONS: Record<Way, string> = { chat: 'comment-discussion', terminal: 'terminal', ide: 'window' };

export function NewSession({ overview }: { overview: Overview }) {
  const folders = overview.window.value?.folders ?? [];
  const [agents, setAgents] = useState<Definition[]>();
  const [cwd, setCwd] = useState(folders[0]);
  const [starting, setStarting] = useState(false);
  useEffect(() => {
    overview.calls.call('definitions').then((all) => setAgents(all.filter(({ available }) => available)), showProblem);
  }, [overview]);

  async function start(agentId: string) {
    setStarting(true);
    try {
      location.replace(sessionAddress(await overview.calls.call('create', { agentId, cwd })));
    } catch (error) {
      showProblem(error);
      setStarting(false);
    }
  }

  return (
    <>
      <PaneHead waiting={overview.requestCount.value}>
        <h2>New Session</h2>
      </PaneHead>
      <div class="new-session">
        {folders.length > 1 && (
          <label>
            Folder
            <select class="field" value={cwd} onChange={(event) => setCwd(event.currentTarget.value)}>
              {folders.map((folder) => (
                <option>{folder}</option>
              ))}
            </select>
          </label>
        )}
        {!agents && <p class="nav-note">Looking for agents…</p>}
        {agents?.map(({ id, name, description, ways: [way = 'chat'] }) => (
          <button key={id} type="button" class="nav-row" disabled={starting} onClick={() => start(id)}>
            <Icon name={WAY_ICONS[way]} />
            <span class="two-lines">
              <span class="ellipsis">{name}</span>
              <span class="session-line">{description}</span>
            </span>
          </button>
        ))}
        {agents?.length === 0 && (
          <Blank icon="cloud-download" title="No agent is installed.">
            Run “Muster: Providers” in VS Code to install one.
          </Blank>
        )}
      </div>
    </>
  );
}
