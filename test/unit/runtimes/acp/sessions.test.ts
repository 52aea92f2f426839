import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../../support/temp';
import { until } from '../../../support/until';
import { agentChunk, bannerOf, finish, reaches, shown, textBlock, userChunk, windows } from './window';

const can = (...names: string[]) => ({ sessionCapabilities: Object.fromEntries(names.map((name) => [name, {}])) });
const AFRESH = 'notice: Scripted starts afresh and does not remember the chat above.';

describe('ACP sessions', () => {
  const { open, inTurn } = windows();

  /** A session with one finished turn, in the window after a restart. */
  async function restarted(capabilities: object) {
    const { w, session, turn } = await inTurn({ capabilities });
    turn.say('Done.');
    await finish(session, turn);
    return { w, session: await w.restart(session), id: turn.sessionId };
  }

  const replaying =
    (...updates: object[]) =>
    ({ sessionId }, peer) =>
      updates.forEach((each) => peer.update(sessionId, each));

  it('leave no process in a folder that is to be removed', async () => {
    const w = await open();
    const [inside, elsewhere] = [await w.chat({ cwd: tempFolder() }), await w.chat()];
    await w.sessions.vacate(inside.state.cwd);
    assert.deepEqual(w.sessions.list(), [elsewhere]);
    await until('its end', () => !w.agent.peers[0]!.alive);
    assert.equal(w.agent.peers[1]!.alive, true);
  });

  it('share a process per provider and folder, which ends a while after the last has closed', async () => {
    const w = await open({ capabilities: can('close') }, { limits: { lingerMs: 1500 } });
    const [first, second] = await Promise.all([w.chat(), w.chat()]);
    const elsewhere = await w.chat({ cwd: tempFolder() });
    assert.deepEqual(
      w.agent.peers.map((peer) => peer.cwd),
      [w.folder, elsewhere.state.cwd],
    );
    await Promise.all([w.sessions.close(first), w.sessions.close(second)]);
    const third = await w.chat();
    await w.agent.waitFor('session/close', 2);
    assert.equal(w.agent.peers.length, 2, 'the lingering process is used again');
    await w.sessions.close(third);
    await until('its end', () => !w.agent.peers[0]!.alive);
    assert.equal(w.agent.peers[1]!.alive, true);
  });

  it('get another process once the configuration has changed', async () => {
    const w = await open();
    await w.chat();
    w.agents.scripted = { ...w.agent.entry, env: { FLAVOUR: 'new' } };
    await w.catalog.reload();
    await w.chat();
    assert.deepEqual(
      w.agent.peers.map(({ env, alive }) => [env.FLAVOUR, alive]),
      [
        [undefined, true],
        ['new', true],
      ],
    );
  });

  it('cancel their turn when closed', async () => {
    const { w, session, turn } = await inTurn();
    const asked = turn.ask('edit');
    await reaches(session, 'waiting');
    await w.sessions.close(session);
    await turn.cancelled;
    assert.equal(await asked, 'cancelled');
  });

  it('prefer session/resume, and say nothing', async () => {
    const { w, session, id } = await restarted({ loadSession: true, ...can('resume') });
    assert.equal((await w.turn(session, 'More')).sessionId, id);
    assert.deepEqual(w.agent.received('session/resume'), [{ sessionId: id, cwd: w.folder, mcpServers: [] }]);
    assert.deepEqual(await shown(session), ['user: Go', 'agent: Done.', 'user: More']);
    assert.equal(session.link!.resumable, true);
  });

  it('keep the cwd that they were made with', async () => {
    const w = await open({ capabilities: can('resume') });
    const link = join(tempFolder(), 'link');
    symlinkSync(w.folder, link);
    await (await w.restart(await w.chat({ cwd: link }))).connect();
    assert.equal(w.agent.received('session/resume')[0].cwd, link);
  });

  it('add from a session/load replay only the turns that the store lacks', async () => {
    const { w, session } = await restarted({ loadSession: true });
    w.agent.on['session/load'] = replaying(
      ...[userChunk('<session_context>…</session_context>'), userChunk('Go'), agentChunk('Done, reworded.')],
      ...[userChunk('[Request interrupted by user]'), userChunk('From the terminal'), agentChunk('Seen.')],
      { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Cut short' },
    );
    const expected = [
      'user: Go',
      'agent: Done.',
      'user: From the terminal',
      'agent: Seen.',
      'tool: Cut short (unfinished)',
    ];
    await session.connect();
    assert.deepEqual(await shown(session), expected);
    const again = await w.restart(session);
    await again.connect();
    assert.deepEqual(await shown(again), expected);
  });

  it('load the whole of a conversation begun outside', async () => {
    const w = await open({ capabilities: { loadSession: true, ...can('resume') } });
    w.agent.on['session/load'] = replaying(userChunk('Old'), agentChunk('Yes.'), {
      sessionUpdate: 'subagent_update',
      sessionId: 'child',
    });
    const session = await w.chat({ agentSessionId: 'outside' });
    assert.deepEqual(await shown(session), ['user: Old', 'agent: Yes.', 'subagent: Subagent']);
    assert.deepEqual([session.state.status, session.state.subagents], ['idle', []]);
  });

  it('say that an agent without loadSession starts afresh', async () => {
    const { w, session } = await restarted({});
    await w.turn(session, 'More');
    assert.deepEqual(await shown(session), ['user: Go', 'agent: Done.', AFRESH, 'user: More']);
    assert.equal(session.link!.resumable, false);
  });

  it('drop the part of a replay whose load then fails', async () => {
    const { w, session, id } = await restarted({ loadSession: true });
    w.agent.on['session/load'] = (params, peer) => {
      replaying(userChunk('Go'), agentChunk('Done.'), userChunk('Half'))(params, peer);
      throw { code: -32603, message: 'Damaged' };
    };
    await session.connect();
    assert.deepEqual(await shown(session), ['user: Go', 'agent: Done.', AFRESH]);
    assert.notEqual(session.state.agentSessionId, id);
  });

  it('say nothing if a session that was never prompted cannot be loaded', async () => {
    const w = await open({ capabilities: { loadSession: true } });
    w.agent.on['session/load'] = () => Promise.reject({ code: -32002, message: 'Not found' });
    const session = await w.restart(await w.chat());
    await session.connect();
    assert.deepEqual(await shown(session), []);
  });

  it('do not give up a conversation that another process holds', async () => {
    const { w, session, id } = await restarted(can('resume'));
    const held = { code: -32600, message: 'Busy', data: { reason: 'thread_active_writer' } };
    w.agent.on['session/resume'] = () => Promise.reject(held);
    session.start();
    assert.equal((await bannerOf(session)).title, 'Another Scripted process has this conversation open.');
    assert.equal(session.state.agentSessionId, id);
  });

  it('are listed from every page, each once', async () => {
    const w = await open({ capabilities: can('list') });
    const old = { sessionId: 'a', cwd: w.folder, title: 'Old', updatedAt: '2026-01-02T03:04:05Z' };
    w.agent.on['session/list'] = ({ cursor }) =>
      cursor ? { sessions: [old, { sessionId: 'b', cwd: w.folder }] } : { sessions: [old], nextCursor: 'more' };
    assert.deepEqual(await w.sessions.agentSessions({ providerId: 'scripted', cwd: w.folder }), [
      { agentSessionId: 'a', cwd: w.folder, title: 'Old', updatedAt: Date.UTC(2026, 0, 2, 3, 4, 5) },
      { agentSessionId: 'b', cwd: w.folder, title: undefined, updatedAt: undefined },
    ]);
  });

  it('are renamed, closed and deleted in an agent that can', async () => {
    const { w, session, turn } = await inTurn({ capabilities: can('title', 'close', 'delete') });
    await finish(session, turn);
    await w.sessions.rename(session.id, 'Mine');
    assert.equal(await w.sessions.delete(session.id), true);
    const { sessionId } = turn;
    assert.deepEqual(
      w.agent.messages.slice(-3).map(({ method, params }) => [method, params]),
      [
        ['session/set_title', { sessionId, title: 'Mine' }],
        ['session/close', { sessionId }],
        ['session/delete', { sessionId }],
      ],
    );
  });

  it('use nothing that the agent has not advertised', async () => {
    const { w, session, turn } = await inTurn({}, { otherFolders: () => ['/other'], systemPrompt: () => 'Be brief.' });
    await finish(session, turn);
    assert.deepEqual(session.state.abilities, ['cancel']);
    await w.sessions.rename(session.id, 'Mine');
    assert.deepEqual(await w.sessions.agentSessions({ providerId: 'scripted', cwd: w.folder }), []);
    assert.equal(await w.sessions.delete(session.id), false);
    assert.deepEqual(
      w.agent.messages.map(({ method }) => method),
      ['initialize', 'session/new', 'session/prompt'],
    );
    assert.deepEqual(w.agent.received('session/new'), [{ cwd: w.folder, mcpServers: [] }]);
  });

  it('close a fork in the agent until it is used', async () => {
    const { w, session, turn } = await inTurn({ capabilities: can('fork', 'resume', 'close') });
    turn.say('One.');
    await finish(session, turn);
    const fork = await w.sessions.fork(session);
    const { sessionId } = await w.turn(fork);
    const calls = w.agent.messages.filter(({ params }) => params?.sessionId === sessionId).map(({ method }) => method);
    assert.deepEqual(calls, ['session/close', 'session/resume', 'session/prompt']);
  });

  it('fork at the cursor before a prompt, whenever the agent names it', async () => {
    const { w, session, turn } = await inTurn({ capabilities: can('fork', 'resume') });
    const cursor = (cursorId: string) => ({
      sessionUpdate: 'cursor_update',
      cursorId,
      capabilities: { fork: {} },
      anchor: { type: 'agent_message', messageId: 'm', position: 'after' },
    });
    turn.say('One.');
    turn.update(cursor('end of 1'));
    await finish(session, turn);
    const second = await w.turn(session, 'Second');
    second.say('Two.');
    await finish(session, second);
    const third = await w.turn(session, 'Third');
    third.update(cursor('before 3'));
    await finish(session, third);
    const prompts = (await session.history()).filter((item) => item.kind === 'user');
    assert.deepEqual(
      prompts.map((item) => item.cursor),
      [undefined, 'end of 1', 'before 3'],
    );
    const fork = await w.sessions.fork(session, 2);
    assert.equal(w.agent.received('session/fork')[0].cursorId, 'end of 1');
    assert.deepEqual(await shown(fork), ['user: Go', 'agent: One.']);
    assert.notEqual((await w.turn(fork)).sessionId, turn.sessionId);
  });

  it('get the MCP servers whose transport the agent has, and the other folders', async () => {
    const servers = [
      { name: 'local', type: 'stdio', command: 'cat', args: ['-u'], env: { A: '1' } },
      { name: 'web', type: 'http', url: 'http://127.0.0.1:1/mcp', headers: { B: '2' } },
      { name: 'old', type: 'sse', url: 'http://127.0.0.1:1/sse', headers: {} },
    ];
    const capabilities = { mcpCapabilities: { http: true }, ...can('additionalDirectories') };
    const w = await open({ capabilities }, {
      mcpServers: async () => servers,
      otherFolders: () => ['/other'],
    } as object);
    const session = await w.chat();
    const [{ mcpServers, additionalDirectories }] = w.agent.received('session/new');
    assert.deepEqual(mcpServers, [
      {
        name: 'local',
        command: join(w.agent.peers[0]!.env.PATH!, 'cat'),
        args: ['-u'],
        env: [{ name: 'A', value: '1' }],
      },
      { name: 'web', type: 'http', url: 'http://127.0.0.1:1/mcp', headers: [{ name: 'B', value: '2' }] },
    ]);
    assert.deepEqual(additionalDirectories, ['/other']);
    assert.equal(session.state.banners.mcp!.title, 'Scripted cannot use the MCP server old.');
  });

  it('get the user’s standing instructions', async () => {
    const w = await open({ capabilities: can('systemPrompt') }, { systemPrompt: () => 'Be brief.' });
    await w.chat();
    assert.deepEqual(w.agent.received('session/new')[0].systemPrompt, {
      mode: 'append',
      content: [textBlock('Be brief.')],
    });
  });

  it('withdraw their opening request when closed, and close what the agent opens all the same', async () => {
    const w = await open({ capabilities: can('close') });
    w.agent.on['session/new'] = () => w.agent.waitFor('$/cancel_request').then(() => ({ sessionId: 'late' }));
    const session = await w.start();
    await w.agent.waitFor('session/new');
    await w.sessions.close(session);
    assert.deepEqual(await w.agent.waitFor('session/close'), { sessionId: 'late' });
  });

  it('steer the running turn, or send the prompt next if the agent says that it is over', async () => {
    const { w, session, turn } = await inTurn({ hello: { _meta: { steering: { supported: true } } } });
    for (const outcome of ['injected', 'promptRequired']) {
      w.agent.on['_session/steering'] = () => ({ outcome });
      session.send({ text: outcome });
      await session.outbox.steer(session.state.queue[0]!.id);
    }
    assert.deepEqual(w.agent.received('_session/steering')[0], {
      sessionId: turn.sessionId,
      prompt: [textBlock('injected')],
      _meta: { steering: { idleBehavior: 'promptRequired' } },
    });
    turn.end();
    assert.equal((await w.agent.nextTurn()).text, 'promptRequired');
    assert.deepEqual(
      (await session.history()).map((item: any) => item.steered),
      [undefined, true, undefined],
    );
  });

  describe('with attachments', () => {
    const link = { kind: 'link', name: 'a.ts', uri: 'file:///a.ts' } as const;
    const text = { kind: 'text', name: 'b.ts', uri: 'file:///b.ts', text: 'unsaved' } as const;
    const image = { kind: 'image', name: 'shot.png', mimeType: 'image/png', data: 'AA==' } as const;
    const audio = { kind: 'audio', name: 'note.wav', mimeType: 'audio/wav', data: 'AQ==' } as const;
    const blob = { kind: 'blob', name: 'a b.pdf', mimeType: 'application/pdf', data: 'Ag==' } as const;

    it('send each in its own block to an agent that takes them', async () => {
      const w = await open({
        capabilities: { promptCapabilities: { image: true, audio: true, embeddedContext: true } },
      });
      const turn = await w.turn(await w.chat(), { text: 'See', attachments: [link, text, image, audio, blob] });
      assert.deepEqual(turn.prompt, [
        textBlock('See'),
        { type: 'resource_link', name: 'a.ts', uri: 'file:///a.ts' },
        { type: 'resource', resource: { uri: 'file:///b.ts', text: 'unsaved' } },
        { type: 'image', data: 'AA==', mimeType: 'image/png' },
        { type: 'audio', data: 'AQ==', mimeType: 'audio/wav' },
        { type: 'resource', resource: { uri: 'attachment:///a%20b.pdf', blob: 'Ag==', mimeType: 'application/pdf' } },
      ]);
    });

    it('send text as text to a plain agent, and keep a prompt whose image it cannot take', async () => {
      const w = await open();
      const session = await w.chat();
      const turn = await w.turn(session, { text: 'See', attachments: [text] });
      assert.equal(turn.text, 'See\n<context name="b.ts" ref="file:///b.ts">\nunsaved\n</context>');
      await finish(session, turn);
      session.send({ text: 'And', attachments: [image] });
      assert.equal((await bannerOf(session)).title, 'Scripted cannot take the attachment shot.png.');
      assert.equal(session.state.queue.length, 1);
    });
  });
});
