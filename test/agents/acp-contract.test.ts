import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AcpRuntime } from '../../src/runtimes/acp/acp-runtime';
import { contractSuite } from '../contract/suite';
import { acpHost } from '../support/acp-window';
import { AGENT_NAMES, prepareAgents } from '../support/real-agents';

/** The slowest agent opens its first session in about 7 s on two busy cores. */
const WAIT_MS = 40_000;

for (const name of AGENT_NAMES) {
  contractSuite(
    `${name} over ACP`,
    async () => {
      const rig = await prepareAgents([name]);
      const { host, catalog } = acpHost({ env: rig.env, agents: { [name]: { env: rig.envOf(name) } } });
      return {
        kind: 'acp',
        providerId: name,
        cwd: rig.folder,
        runtime: () => new AcpRuntime(host),
        short: { prompt: '[ping]', reply: 'Pong.' },
        endless: {
          prompt: '[slow]',
          started: async (session) => JSON.stringify(await session.history(1)).includes('word1'),
        },
        asking: { prompt: '[turn]', done: () => readFileSync(join(rig.folder, 'hello.txt'), 'utf8').includes('agent') },
        reset: rig.resetFolder,
        stop: () => rig.stop().finally(() => catalog.dispose()),
      };
    },
    WAIT_MS,
  );
}
