import { AcpRuntime } from '../../src/runtimes/acp/acp-runtime';
import { acpHost } from '../support/acp-window';
import { scriptedAgent } from '../support/scripted-agent';
import { tempFolder } from '../support/temp';
import { contractSuite } from './suite';

for (const transport of ['stdio', 'tcp', 'ws'] as const) {
  contractSuite(`ACP over ${transport}`, async () => {
    let done = false;
    const agent = await scriptedAgent({
      capabilities: { sessionCapabilities: { resume: {} } },
      async play(turn) {
        if (turn.text === 'ping') return turn.say('Pong.');
        if (turn.text === 'ask') done = (await turn.ask('edit', { title: 'Edit a file' })) === 'allow';
        else await turn.cancelled.then(() => turn.end('cancelled'));
      },
    });
    const entry = transport === 'stdio' ? agent.entry : { name: 'Scripted', url: await agent.listen(transport) };
    const { host, catalog } = acpHost({ agents: { scripted: entry } });
    return {
      kind: 'acp',
      providerId: 'scripted',
      cwd: tempFolder(),
      runtime: () => new AcpRuntime(host),
      short: { prompt: 'ping', reply: 'Pong.' },
      endless: { prompt: 'go on' },
      asking: { prompt: 'ask', done: () => done },
      reset: () => (done = false),
      stop: () => [agent.stop(), catalog.dispose()],
    };
  });
}
