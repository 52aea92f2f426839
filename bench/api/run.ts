// Streams one session to 1 reader, and to 50 of which one never reads, and times a request against a bare HTTP server.
//
//   npm run bench api
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { main } from '../../scripts/main';
import { apiClient } from '../../test/support/api-client';
import { writeFiles } from '../../test/support/temp';
import { until } from '../../test/support/until';
import { testResults } from '../../test/support/window';

/** By then the session holds all that it will, and the kernel takes no more for the stalled reader. */
const WARM_UP_SECONDS = 12;
const MEASURED_SECONDS = 15;
const REQUESTS = 1000;

const rounded = (value: number) => Number(value.toFixed(2));
const percentile = (values: number[], share: number) =>
  rounded(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!);

async function startServer() {
  const child = fork(join(__dirname, 'server.ts'), { execArgv: [...process.execArgv, '--expose-gc'] });
  const reply = async () => (await once(child, 'message'))[0];
  const { id, home, port, barePort } = await reply();
  return {
    id,
    api: apiClient(port, home),
    barePort,
    stream: (seconds: number) => (child.send(seconds), reply()),
    stop: () => (child.disconnect(), once(child, 'exit')),
  };
}

async function streamTo(readers: number, stalled: number) {
  const server = await startServer();
  const sockets = await Promise.all(
    Array.from({ length: readers }, () => server.api.socket(`/ws/agents/${server.id}`)),
  );
  for (const { ws } of sockets.slice(0, stalled)) ws.pause();
  let lags: number[] = [];
  for (const { ws } of sockets.slice(stalled)) {
    let newest = 0;
    ws.removeAllListeners('message').on('message', (data: Buffer) => {
      const now = Number(process.hrtime.bigint() / 1000n);
      const stamps = [...data.toString('latin1').matchAll(/@(\d+) /g)].map(([, stamp]) => Number(stamp));
      lags.push(...stamps.filter((stamp) => stamp > newest).map((stamp) => (now - stamp) / 1000));
      newest = Math.max(newest, ...stamps);
    });
  }
  const before = await server.stream(WARM_UP_SECONDS);
  lags = [];
  const after = await server.stream(MEASURED_SECONDS);
  for (const { ws, messages } of sockets.slice(0, stalled)) {
    ws.resume();
    await until('a fresh snapshot', () => messages.filter(({ type }) => type === 'snapshot').length === 2);
  }
  await server.stop();
  return {
    streamedMb: rounded(after.streamedMb),
    heldBeforeMb: rounded(before.heldMb),
    heldAfterMb: rounded(after.heldMb),
    cpuPercent: rounded(after.cpuMs / MEASURED_SECONDS / 10),
    medianLagMs: percentile(lags, 0.5),
    p99LagMs: percentile(lags, 0.99),
  };
}

async function timeRequests() {
  const server = await startServer();
  const headers = { authorization: `Bearer ${server.api.token()}` };
  const urls = [`${server.api.origin}/api/agents/tabs/${server.id}`, `http://127.0.0.1:${server.barePort}/`];
  const times = urls.map((): number[] => []);
  for (let round = 0; round < REQUESTS; round++) {
    for (const [at, url] of urls.entries()) {
      const start = performance.now();
      const response = await fetch(url, { headers });
      if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
      await response.arrayBuffer();
      times[at]!.push(performance.now() - start);
    }
  }
  await server.stop();
  const [musterMs, bareMs] = times.map((all) => percentile(all, 0.5)) as [number, number];
  return { musterMs, bareMs, ratio: rounded(musterMs / bareMs) };
}

main(async () => {
  const streams = { '1 reader': await streamTo(1, 0), '50 readers, 1 stalled': await streamTo(50, 1) };
  const requests = { 'GET a tab': await timeRequests() };
  console.table(streams);
  console.table(requests);
  writeFiles(testResults, { 'bench-api.json': { ...streams, ...requests } });
});
