// The measured process: the API over real sessions and a real store, beside a bare HTTP server, with an agent that streams.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Catalog } from '../../src/catalog/catalog';
import { Sessions } from '../../src/sessions/sessions';
import { serveApi } from '../../test/support/api-server';
import { extensionRoot } from '../../test/support/built';
import { openStore, quietLog as log } from '../../test/support/stored';
import { tempFolder } from '../../test/support/temp';

const CHUNK_MS = 10;
const FILLER = 'All work and no play. '.repeat(225);

/** One clock for both processes. */
const microseconds = () => Number(process.hrtime.bigint() / 1000n);

/** What is still referenced, socket buffers included. */
function heldMb(): number {
  gc!();
  gc!();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

/** One session in a turn. Its link does nothing: the events are put in directly. */
async function windowInTurn() {
  const [home, folder] = [tempFolder(), tempFolder()];
  const store = openStore(home);
  const catalog = new Catalog({ extensionRoot, home, log, env: async () => ({}) });
  const sessions = new Sessions({ store, providers: catalog, log, folders: () => [folder] });
  const nothing = async () => {};
  const link = { prompt: nothing, answer: nothing, close: nothing };
  sessions.addRuntime('acp', async () => ({ open: async () => link, dispose: nothing }));
  const session = await sessions.create({ providerId: 'demo', cwd: folder });
  await session.connect();
  session.emit({ type: 'prompt', prompt: { text: 'Go' } });
  return { home, sessions, session, api: await serveApi({ sessions, store, catalog, home, folder }) };
}

async function serve(): Promise<void> {
  const { home, sessions, session, api } = await windowInTurn();
  const { id } = session;
  const say = (text: string, messageId?: string) => session.emit({ type: 'text', role: 'agent', text, messageId });
  for (let at = 0; at < 100; at++) say(FILLER.slice(0, 400), `m${at}`);
  const body = JSON.stringify((await api.get(`/api/agents/tabs/${id}`)).body);
  const bare = createServer((_, response) => response.setHeader('Content-Type', 'application/json').end(body));
  await once(bare.listen(0, '127.0.0.1'), 'listening');

  process.on('message', async (seconds: number) => {
    const cpu = process.cpuUsage();
    let bytes = 0;
    for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(CHUNK_MS)) {
      say(`@${microseconds()} ${FILLER}\n\n`);
      bytes += FILLER.length;
    }
    const { user, system } = process.cpuUsage(cpu);
    await sleep(200);
    process.send!({ streamedMb: bytes / 2 ** 20, cpuMs: (user + system) / 1000, heldMb: heldMb() });
  });
  process.on('disconnect', () => {
    api.server.dispose();
    void sessions.dispose().then(() => process.exit());
  });
  process.send!({ id, home, port: api.server.port, barePort: (bare.address() as AddressInfo).port });
}

void serve();
