// The measured process: the API over real sessions and a real store, beside a bare HTTP server, with an agent that streams.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { closeServers, servedWindow } from '../../test/unit/api/served-window';
import { say } from '../../test/unit/sessions/stepped-window';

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

async function serve(): Promise<void> {
  const window = await servedWindow();
  const { id } = await window.working();
  for (let at = 0; at < 100; at++) window.emit({ ...say(FILLER.slice(0, 400)), messageId: `m${at}` });
  const body = JSON.stringify((await window.get(`/api/agents/tabs/${id}`)).body);
  const bare = createServer((_, response) => response.setHeader('Content-Type', 'application/json').end(body));
  await once(bare.listen(0, '127.0.0.1'), 'listening');

  process.on('message', async (seconds: number) => {
    const cpu = process.cpuUsage();
    let bytes = 0;
    for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(CHUNK_MS)) {
      window.emit(say(`@${microseconds()} ${FILLER}\n\n`));
      bytes += FILLER.length;
    }
    const { user, system } = process.cpuUsage(cpu);
    await sleep(200);
    process.send!({ streamedMb: bytes / 2 ** 20, cpuMs: (user + system) / 1000, heldMb: heldMb() });
  });
  process.on('disconnect', () => void closeServers().then(() => process.exit()));
  process.send!({ id, home: window.home, port: window.server.port, barePort: (bare.address() as AddressInfo).port });
}

void serve();
