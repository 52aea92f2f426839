import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { mock } from 'node:test';
import { MAX_UNANSWERED } from '../../../src/api/peer';
import { MAX_CONNECTIONS } from '../../../src/api/server';
import { HEARTBEAT_MS, MAX_SOCKETS, SIGN_IN_MS } from '../../../src/api/sockets';
import { until } from '../../support/until';
import { closeServers, servedWindow } from './served-window';

describe('the API’s limits', () => {
  afterEach(async () => {
    mock.timers.reset();
    await closeServers();
  });

  it('bounds the number of sockets, and still answers requests', async () => {
    const w = await servedWindow();
    await Promise.all(Array.from({ length: MAX_SOCKETS }, () => w.socket('/ws/agents')));
    await assert.rejects(w.socket('/ws/agents'), { status: 503 });
    assert.equal((await w.get('/api/agents')).status, 200);
  });

  it('refuses too many attachments, and closes a socket for a message that is too large', async () => {
    const w = await servedWindow();
    const session = await w.working();
    const [socket, other] = [await w.socket(`/ws/agents/${session.id}`), await w.socket(`/ws/agents/${session.id}`)];
    const prompt = (count) => ({
      text: 'Read',
      attachments: Array(count).fill({ kind: 'link', name: 'a', uri: 'a:b' }),
    });
    assert.match((await socket.ask('send', [prompt(1001)])).error, /^prompt\.attachments: .*1000/);
    socket.ws.send('x'.repeat(32 * 2 ** 20 + 1));
    assert.equal(await socket.closed, 1009);
    await other.ask('send', [prompt(1000)]);
    assert.deepEqual(
      session.state.queue.map(({ attachments }) => attachments.length),
      [1000],
    );
  });

  it('bounds the number of connections, and serves again when one has gone', async () => {
    const w = await servedWindow();
    const held = [];
    while (held.length < MAX_CONNECTIONS) {
      held.push(connect(w.server.port, '127.0.0.1').on('error', () => {}));
      await once(held.at(-1), 'connect');
    }
    await assert.rejects(w.get('/api/agents'), { code: /ECONNRESET|EPIPE/ });
    held[0].destroy();
    assert.equal((await until('a free place', () => w.get('/api/agents').catch(() => undefined))).status, 200);
    for (const connection of held) connection.destroy();
  });

  it('closes a socket that has too many calls unanswered', async () => {
    const gate = Promise.withResolvers();
    let started = 0;
    const w = await servedWindow({ link: { screenshot: () => (started++, gate.promise) } });
    const socket = await w.socket(`/ws/agents/${(await w.working()).id}`);
    // Calls that have been answered do not count.
    for (let count = 0; count <= MAX_UNANSWERED; count++) {
      socket.send({ type: 'ping' });
      await once(socket.ws, 'message');
    }
    await socket.ask('resumeQueue');
    for (let id = 0; id < MAX_UNANSWERED + 10; id++) socket.send({ type: 'call', id, method: 'screenshot' });
    assert.deepEqual([await socket.closed, started], [1008, MAX_UNANSWERED]);
    gate.resolve();
  });

  it('closes a page’s socket that does not sign in, without signing the page out', async () => {
    const w = await servedWindow();
    mock.timers.enable({ apis: ['setTimeout'] });
    const socket = await w.pageSocket('/ws/agents');
    mock.timers.tick(SIGN_IN_MS);
    assert.deepEqual([await socket.closed, socket.messages], [4408, []]);
  });

  it('drops a reader that leaves a ping unanswered, and keeps one that answers', async () => {
    const w = await servedWindow();
    mock.timers.enable({ apis: ['setInterval'] });
    const [alive, gone] = [await w.socket('/ws/agents'), await w.socket('/ws/agents')];
    gone.ws.pong = () => {};
    const pinged = Promise.all([once(alive.ws, 'ping'), once(gone.ws, 'ping')]);
    mock.timers.tick(HEARTBEAT_MS);
    await pinged;
    // Its answer to the ping went before this call.
    await alive.ask('definitions');
    mock.timers.tick(HEARTBEAT_MS);
    assert.equal(await gone.closed, 1006);
    assert.ok((await alive.ask('definitions')).value);
  });
});
