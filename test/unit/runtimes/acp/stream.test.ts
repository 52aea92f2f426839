import fc from 'fast-check';
import assert from 'node:assert/strict';
import { LineSplitter } from '../../../../src/runtimes/acp/lines';
import { until } from '../../../support/until';
import { agentChunk, finish, lastItem, reaches, shown, textBlock, userChunk, windows } from './window';

const line = (message: object) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const update = (sessionId: string, update: unknown) =>
  line({ method: 'session/update', params: { sessionId, update } });

describe('The stream from an ACP agent', () => {
  const { open, inTurn } = windows();

  it('gives the same lines wherever it is cut', () => {
    const pieces = fc.array(fc.string({ unit: fc.constantFrom('a', '\n', '\r', '\u2028', '語') }));
    const sameLines = fc.property(pieces, (chunks) => {
      const splitter = new LineSplitter(assert.fail);
      assert.deepEqual(
        chunks.flatMap((chunk) => splitter.push(chunk)),
        chunks.join('').split('\n').slice(0, -1),
      );
    });
    fc.assert(sameLines, { seed: 1 });
  });

  it('drops a line past the limit and reads on', () => {
    let dropped = 0;
    const splitter = new LineSplitter(() => dropped++, 5);
    assert.deepEqual(
      ['one\nlong', 'er and', ' longer', ' still\ntwo\n'].flatMap((c) => splitter.push(c)),
      ['one', 'two'],
    );
    assert.equal(dropped, 1);
  });

  it('joins a character that is cut between two reads', async () => {
    const { session, turn } = await inTurn();
    const bytes = Buffer.from(update(turn.sessionId, agentChunk('日本語 🙂')));
    const cut = bytes.indexOf('🙂') + 2;
    turn.peer.write(Buffer.concat([Buffer.from(update(turn.sessionId, agentChunk('> '))), bytes.subarray(0, cut)]));
    await until('the first read', () => session.journal.total === 2);
    turn.peer.write(bytes.subarray(cut));
    await finish(session, turn);
    assert.deepEqual(await shown(session), ['user: Go', 'agent: > 日本語 🙂']);
  });

  it('logs junk, and neither shows it nor answers it', async () => {
    const { w, session, turn } = await inTurn();
    turn.peer.write('Loading…\n\n42\nnull\n[1]\n{"level":"info"}\n{"jsonrpc":\n');
    turn.peer.write(`\uFEFF${update(turn.sessionId, agentChunk('a')).replace('\n', '\r\n')}`);
    turn.peer.write(`\x1b]0;title\x07${update(turn.sessionId, agentChunk('b'))}`);
    await finish(session, turn);
    assert.deepEqual(await shown(session), ['user: Go', 'agent: ab']);
    assert.ok(w.logged.includes('[scripted] Not ACP: Loading…'));
    assert.deepEqual(
      w.agent.messages.filter((message) => message.error),
      [],
    );
  });

  it('ignores unknown and malformed updates, and refuses unknown methods', async () => {
    const { session, turn } = await inTurn();
    const malformed = [
      null,
      7,
      { sessionUpdate: 'agent_message_chunk' },
      { sessionUpdate: 'tool_call' },
      { sessionUpdate: 'plan_update' },
    ];
    for (const body of [{ sessionUpdate: 'novelty' }, ...malformed]) turn.peer.write(update(turn.sessionId, body));
    turn.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: { not: 'text' } } });
    turn.peer.update('another session', agentChunk('stray'));
    turn.peer.notify('vendor/notify', {});
    turn.peer.send({ method: 'auth/status_update' });
    await assert.rejects(turn.request('craft/drainMidTurnQueue', {}), { code: -32601 });
    await assert.rejects(turn.request('fs/read_text_file', {}), { code: -32602 });
    await assert.rejects(turn.request('session/request_permission', {}), { code: -32602 });
    turn.say('Fine.');
    await finish(session, turn);
    assert.deepEqual(await shown(session), ['user: Go', 'agent: Fine.']);
  });

  it('keeps the wire order of updates and answers that arrive in one read', async () => {
    const prompt = ({ sessionId }, peer, id) => {
      const end = line({ id, result: { stopReason: 'max_tokens' } });
      peer.write(update(sessionId, agentChunk('before')) + end + update(sessionId, agentChunk('after')));
      return new Promise(() => {});
    };
    const session = await (await open({ on: { 'session/prompt': prompt } })).chat();
    session.send({ text: 'Go' });
    await until('all of it', () => session.journal.total === 4);
    const limit = 'notice: The reply reached the token limit.';
    assert.deepEqual(await shown(session), ['user: Go', 'agent: before', limit, 'agent: after']);
  });

  it('keeps messages, thoughts and sessions apart within one read', async () => {
    const { w, session, turn } = await inTurn();
    const other = await w.chat();
    const chunks = [
      update(turn.sessionId, { sessionUpdate: 'agent_thought_chunk', content: textBlock('Hm') }),
      update(turn.sessionId, { ...agentChunk('One'), messageId: '1' }),
      update(other.state.agentSessionId!, { ...agentChunk('Other'), messageId: '1' }),
      update(turn.sessionId, { ...agentChunk('.'), messageId: '1' }),
      update(turn.sessionId, { ...agentChunk('Two'), messageId: '2' }),
    ];
    turn.peer.write(chunks.join(''));
    await finish(session, turn);
    assert.deepEqual(await shown(session), ['user: Go', 'thought: Hm', 'agent: One.', 'agent: Two']);
    assert.deepEqual(await shown(other), ['agent: Other']);
  });

  it('gives two sessions their own commands, sent before the answers to session/new', async () => {
    const pending: (() => void)[] = [];
    const w = await open();
    w.agent.on['session/new'] = async (_, peer) => {
      const sessionId = `s${pending.length}`;
      const availableCommands = [{ name: `/init-${sessionId}`, description: 'Set up', input: { hint: 'folder' } }];
      peer.update(sessionId, { sessionUpdate: 'agent_message_chunk', content: null });
      peer.update(sessionId, { sessionUpdate: 'available_commands_update', availableCommands });
      await new Promise<void>((resolve) => pending.push(resolve) === 2 && pending.reverse().forEach((go) => go()));
      return { sessionId };
    };
    for (const { state } of await Promise.all([w.chat(), w.chat()])) {
      assert.deepEqual(state.commands, [
        { name: `init-${state.agentSessionId}`, description: 'Set up', hint: 'folder' },
      ]);
    }
  });

  it('stores a tool call and text that come after the turn, and marks the session unread', async () => {
    const { w, session, turn } = await inTurn();
    const view = session.view();
    await finish(session, turn);
    view.dispose();
    turn.tool('late', { status: 'completed' });
    turn.say('Also this.');
    await until('both', () => session.journal.total === 3);
    const reopened = await w.restart(session);
    assert.deepEqual(await shown(reopened), ['user: Go', 'tool: late (completed)', 'agent: Also this.']);
    assert.equal(reopened.state.unread, true);
  });

  it('shows an echoed prompt once, and a prompt from elsewhere', async () => {
    const { session, turn } = await inTurn();
    turn.update(userChunk('G'));
    turn.update(userChunk('o'));
    await finish(session, turn);
    turn.update(userChunk('Go'));
    turn.update(userChunk('From my phone'));
    await until('the other prompt', () => session.journal.total > 1);
    assert.deepEqual(await shown(session), ['user: Go', 'user: From my phone']);
  });

  it('cuts 100,000 lines and one of 20 MB to an excerpt, stops, and reopens', async () => {
    const { w, session, turn } = await inTurn();
    const print = (data: string) =>
      turn.toolUpdate('t', { _meta: { terminal_output_delta: { terminal_id: 't', data } } });
    turn.tool('t', { kind: 'execute', status: 'in_progress' });
    print(Array.from({ length: 100_000 }, (_, n) => `line ${n}\n`).join(''));
    print(`${'x'.repeat(20_000_000)}END`);
    await session.stop();
    await turn.cancelled;
    turn.end('cancelled');
    await reaches(session, 'idle');
    const [, tool] = (await (await w.restart(session)).history()) as any[];
    assert.match(tool.output, /^line 0\n.*… \d{8} characters cut ….*xEND$/s);
    assert.ok(tool.output.length < 70_000);
  });

  it('logs stderr and, at trace level, the traffic, without keys', async () => {
    const key = 'sk-0123456789abcdef';
    const mcpServers = async () => [{ name: 'db', type: 'stdio', command: 'db', args: [], env: { DSN: 'pw-in-dsn' } }];
    const w = await open({}, { tracing: () => true, mcpServers } as object);
    w.agents.scripted = { ...w.agent.entry, env: { SOME_API_KEY: key } };
    const session = await w.chat();
    const turn = await w.turn(session);
    turn.peer.stderr(`\x1b[31musing ${key}\x1b[0m\n`);
    turn.say(`The key is ${key}.`);
    await finish(session, turn);
    await until('stderr', () => w.logged.includes('[scripted] using [hidden]'));
    assert.equal((await lastItem(session)).text, 'The key is [hidden].');
    assert.match(w.logged.join('\n'), /→ .*"session\/prompt".*← .*"stopReason"/s);
    assert.doesNotMatch(w.logged.join('\n'), /sk-0123|pw-in-dsn/);
  });
});
