import assert from 'node:assert/strict';
import { setImmediate as nextTick } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { applyPatch } from '../../../src/core/protocol';
import { until } from '../../support/until';
import { END, permission, say } from '../sessions/stepped-window';
import { closeServers, servedWindow } from './served-window';

/** What a reader makes of its messages. It fails on a gap that no snapshot has closed. */
function fold(messages) {
  let view;
  for (const message of messages) {
    if (message.type === 'snapshot') view = { ...message, items: new Map(message.items) };
    if (message.type !== 'patch') continue;
    assert.equal(message.seq, ++view.seq);
    view.state = applyPatch(view.state, view.items, message);
  }
  return view;
}

describe('the API’s sockets', () => {
  afterEach(closeServers);

  it('sends a snapshot, then patches, and closes with its session', async () => {
    const w = await servedWindow();
    const session = await w.working();
    const socket = await w.socket(`/ws/agents/${session.id}`);
    w.emit(say('One, '));
    await socket.next('a patch', ({ type }) => type === 'patch');
    w.emit(say('two.'), END);
    await until('the end', () => fold(socket.messages).state.status === 'idle');
    assert.equal(socket.messages[0].type, 'snapshot');
    assert.equal(fold(socket.messages).items.get(1).text, 'One, two.');
    await w.sessions.close(session);
    assert.equal(await socket.closed, 4404);
    await assert.rejects(w.socket(`/ws/agents/${session.id}`), { status: 404 });
  });

  it('checks every call before it reaches the session', async () => {
    const w = await servedWindow();
    const session = await w.working();
    const socket = await w.socket(`/ws/agents/${session.id}`);
    const image = { kind: 'image', name: 'a', mimeType: 'image/png', data: '"><' };
    const cases = [
      ['send', [], /^prompt: Required/],
      ['send', [{ text: 5 }], /^prompt\.text: /],
      ['saveDraft', [{ text: '', attachments: [image] }], /^draft\.attachments\.0\.data: /],
      ['answer', ['p', { kind: 'choice' }], /^answer\.choiceId: /],
      ['page', [0, 1.5], /^to: /],
      ['stop', [1], /^args: /],
      ['openLink', ['file.txt'], /^method: /],
      ['constructor', [], /^method: /],
    ];
    for (const [method, args, pattern] of cases) assert.match((await socket.ask(method, args)).error, pattern);
    socket.ws.send('{');
    await socket.next('an error', ({ error }) => /^message: Not valid JSON/.test(error));

    const big = { ...image, data: 'QUJD'.repeat(2e6) };
    assert.equal(
      (await socket.ask('send', [{ text: 'next', preamble: 'unseen', attachments: [big] }])).error,
      undefined,
    );
    w.emit(END);
    await w.prompted(2);
    assert.deepEqual([w.agent.prompts[1].preamble, w.agent.prompts[1].attachments], [undefined, [big]]);
  });

  it('runs only actions that need no editor, and says so of the others', async () => {
    const w = await servedWindow();
    const session = await w.working();
    w.sessions.addAction('sign-in', () => assert.fail('It would have opened a dialog.'));
    const socket = await w.socket(`/ws/agents/${session.id}`);
    const { error } = await socket.ask('runAction', [{ label: 'Sign In', name: 'sign-in' }]);
    assert.match(error, /^"Sign In" needs the editor/);
    await socket.ask('runAction', [{ label: 'Stop', name: 'stop' }]);
    assert.deepEqual([w.agent.cancels, session.state.banners], [1, {}]);
  });

  it('runs a call once when a new connection repeats it', async () => {
    const w = await servedWindow();
    const session = await w.working();
    for (const key of ['first', 'first', 'second']) {
      const socket = await w.socket(`/ws/agents/${session.id}`);
      assert.equal((await socket.ask('send', [{ text: 'again' }], key)).error, undefined);
    }
    assert.equal(session.state.queue.length, 2);
  });

  it('counts a session as seen only by a page that is in view', async () => {
    const w = await servedWindow();
    const session = await w.working();
    await w.socket(`/ws/agents/${session.id}`);
    assert.equal(session.inView, false);
    const socket = await w.pageSocket(`/ws/agents/${session.id}`);
    socket.send({ type: 'auth', credential: await w.newCredential() });
    await until('the page', () => session.inView);
    socket.send({ type: 'visible', visible: false });
    await until('the feed to pause', () => !session.inView);
    w.emit(say('Done.'), END);
    assert.equal(session.state.unread, true);
    socket.send({ type: 'visible', visible: true });
    await until('the news', () => fold(socket.messages)?.items.get(1)?.text === 'Done.');
  });

  it('keeps a list of the sessions and their requests, without their chats', async () => {
    const w = await servedWindow();
    const socket = await w.socket('/ws/agents');
    const { value: id } = await socket.ask('create', [{ agentId: 'agent' }]);
    await until('the agent', () => w.agent.contexts.length);
    w.sessions.get(id).saveDraft({ text: 'private draft' });
    w.emit(permission('p'));
    await socket.next('the request', ({ changed }) => changed?.[0]?.requests[0]?.id === 'p');
    assert.equal((await socket.ask('answer', [id, 'p', { kind: 'choice', choiceId: 'no' }])).value, true);
    await socket.ask('close', [id]);
    await socket.next('the removal', ({ removed }) => removed?.includes(id));
    assert.doesNotMatch(JSON.stringify(socket.messages), /private draft/);
  });

  it('holds nothing back for a stalled reader among 50, and then gives it a fresh snapshot', async () => {
    const w = await servedWindow();
    const session = await w.working();
    const path = `/ws/agents/${session.id}`;
    const [stalled, ...readers] = await Promise.all(Array.from({ length: 50 }, () => w.socket(path)));
    stalled.ws.pause();
    let received = 0;
    for (const { ws } of readers.slice(1)) ws.removeAllListeners('message').on('message', () => received++);

    // Both ends are in this process, and only the server's end sends.
    const { send } = WebSocket.prototype;
    let mostHeld = 0;
    WebSocket.prototype.send = function (...args) {
      send.apply(this, args);
      mostHeld = Math.max(mostHeld, this.bufferedAmount);
    };
    // The kernel takes some megabytes before the server notices anything.
    const [rounds, size] = [60, 200_000];
    try {
      for (let round = 1; round <= rounds; round++) {
        w.emit({ type: 'message', id: 'm', role: 'agent', text: `Round ${round}` });
        w.emit({ type: 'banner', key: 'b', notice: { severity: 'info', title: String(round).padEnd(size) } });
        w.emit({ type: 'status', status: round % 2 ? 'unknown' : 'working' });
        while (received < round * (readers.length - 1)) await nextTick();
      }
    } finally {
      WebSocket.prototype.send = send;
    }
    assert.ok(mostHeld < 256 * 1024 + 2 * size, `${mostHeld} bytes were held for one reader`);

    w.emit(END);
    stalled.ws.resume();
    for (const { messages } of [stalled, readers[0]]) {
      await until('the end', () => fold(messages)?.state.status === 'idle');
      assert.equal(fold(messages).items.get(1).text, `Round ${rounds}`);
    }
    assert.equal(stalled.messages.filter(({ type }) => type === 'snapshot').length, 2);
    assert.ok(stalled.messages.length < rounds);
  });
});
