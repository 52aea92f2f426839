import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/temp';
import { noted, terminalHost } from '../support/terminal-window';
import { contractSuite } from './suite';

contractSuite('a terminal UI in a PTY', () => {
  const { runtime, catalog } = terminalHost();
  const cwd = tempFolder();
  return {
    kind: 'pty',
    providerId: 'tui',
    cwd,
    runtime,
    short: { prompt: 'ping', reply: 'Pong.' },
    endless: { prompt: 'go on', started: (session) => Boolean(session.state.agentSessionId) },
    asking: { prompt: 'ask', done: () => noted(cwd, 'ran').length > 0 },
    reset: () => rmSync(join(cwd, 'tui.log'), { force: true }),
    stop: () => catalog.dispose(),
  };
});
