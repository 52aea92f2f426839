import assert from 'node:assert/strict';
import { until } from '../../../support/until';
import { agentChunk, bannerOf, finish, labelsOf, lastItem, requestOf, shown, textBlock, windows } from './window';

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
const content = (block: object) => ({ type: 'content', content: block });

describe('ACP updates', () => {
  const { open, inTurn } = windows();

  async function after(...updates: object[]) {
    const { session, turn } = await inTurn();
    updates.forEach(turn.update);
    await finish(session, turn);
    return { session, state: plain(session.state), items: plain(await session.history()).slice(1) };
  }
  const call = (fields: object) => ({ sessionUpdate: 'tool_call_update', toolCallId: 't', ...fields });

  it('are asked for with the capabilities that switch them on', async () => {
    const w = await open();
    await w.chat();
    const [{ protocolVersion, clientInfo, clientCapabilities }] = w.agent.received('initialize');
    assert.deepEqual([protocolVersion, clientInfo.name], [1, 'muster']);
    assert.deepEqual(clientCapabilities, {
      fs: { readTextFile: true, writeTextFile: true },
      terminal: true,
      auth: { terminal: true },
      elicitation: { form: {}, url: {} },
      plan: {},
      subagents: {},
      session: { configOptions: { boolean: {} }, notices: {}, compaction: {}, promptSuggestions: {}, cursors: {} },
      _meta: { terminal_output: true, terminal_output_delta: true, 'terminal-auth': true },
    });
  });

  it('build a tool call from pieces in any order, and a diff may follow its end', async () => {
    const diff = { type: 'diff', path: '/a', oldText: 'a\r\nb\r\n', newText: 'a\nB\n' };
    const { items } = await after(
      call({ name: 'Edit', rawInput: { file: '/a' } }),
      call({ sessionUpdate: 'tool_call', title: 'Edit a', kind: 'novelty', status: 'completed' }),
      call({ name: 'Edit', content: [diff, { type: 'novelty' }], locations: [{ path: '/a', line: 7 }] }),
    );
    assert.deepEqual(items, [
      {
        kind: 'tool',
        id: 't',
        title: 'Edit a',
        toolKind: 'other',
        status: 'completed',
        input: '{\n  "file": "/a"\n}',
        locations: [{ path: '/a', line: 7 }],
        content: [{ kind: 'diff', path: '/a', oldText: 'a\nb\n', newText: 'a\nB\n', line: 7 }],
      },
    ]);
  });

  it('take a command from the input of a call that runs one, never from a title', async () => {
    const { items } = await after(
      call({ toolCallId: '1', kind: 'execute', title: 'ls', rawInput: { command: ['sh', '-c', 'rm x'] } }),
      call({ toolCallId: '2', kind: 'execute', title: 'git status' }),
      call({ toolCallId: '3', kind: 'edit', rawInput: { command: 'view' } }),
      call({ toolCallId: '4', rawInput: { command: 'git', args: ['commit', '-m', 'a b'] } }),
      call({ toolCallId: '4', kind: 'search' }),
    );
    assert.deepEqual(
      items.map((item) => item.command),
      ["sh -c 'rm x'", undefined, undefined, "git commit -m 'a b'"],
    );
  });

  it('append an adapter’s command output in either form, and keep it when the terminal is named again', async () => {
    const terminal = {
      content: [{ type: 'terminal', terminalId: 'x' }],
      _meta: { terminal_info: { terminal_id: 'x' } },
    };
    const { items } = await after(
      call({ kind: 'execute', ...terminal }),
      call({ _meta: { terminal_output_delta: { terminal_id: 'x', data: 'a' } } }),
      call(terminal),
      call({ _meta: { terminal_output: { terminal_id: 'x', data: 'b' } } }),
      call({
        status: 'failed',
        rawOutput: 'ab',
        _meta: { terminal_exit: { terminal_id: 'x', exit_code: 2, signal: null } },
      }),
    );
    assert.deepEqual([items[0].output, items[0].exit, items[0].content], ['ab', { code: 2 }, []]);
  });

  it('show an MCP result that has no content of its own', async () => {
    const { items } = await after(call({ status: 'completed', rawOutput: { result: { content: [textBlock('42')] } } }));
    assert.deepEqual(items[0].content, [{ kind: 'text', text: '42' }]);
  });

  it('show images and resources in replies and tool output', async () => {
    const blocks = [
      { type: 'image', data: 'AA==', mimeType: 'image/png' },
      { type: 'audio', data: 'AQ==', mimeType: 'audio/wav' },
      { type: 'resource_link', uri: 'file:///a.md', name: 'a.md' },
      { type: 'resource', resource: { uri: 'file:///b.md', text: 'B' } },
      { type: 'resource', resource: { uri: 'file:///c.bin', blob: 'Ag==' } },
    ];
    const chunks = blocks.map((content) => ({ sessionUpdate: 'agent_message_chunk', content }));
    const { items } = await after(...chunks, call({ content: blocks.map(content) }));
    const media = items.slice(0, -1).map((item) => item.media);
    assert.deepEqual(
      media.map(({ kind, name }) => `${kind} ${name}`),
      ['image image', 'audio audio', 'link a.md', 'text b.md', 'blob c.bin'],
    );
    assert.deepEqual(
      items.at(-1).content.map((part) => part.media),
      media,
    );
  });

  it('replace and remove several plans', async () => {
    const entries = (status: string) => [{ content: 'Step', priority: 'low', status }];
    const { state } = await after(
      { sessionUpdate: 'plan', entries: entries('pending') },
      { sessionUpdate: 'plan_update', plan: { type: 'markdown', planId: 'written', content: '# Plan' } },
      { sessionUpdate: 'plan_update', plan: { type: 'items', planId: 'brief', entries: entries('pending') } },
      { sessionUpdate: 'plan', entries: entries('completed') },
      { sessionUpdate: 'plan_removed', planId: 'brief' },
    );
    assert.deepEqual(state.plans, [
      { id: 'plan', entries: [{ text: 'Step', status: 'completed' }] },
      { id: 'written', markdown: '# Plan' },
    ]);
  });

  it('set the title and the suggestions', async () => {
    const { state } = await after(
      { sessionUpdate: 'session_info_update', title: 'Named' },
      { sessionUpdate: 'session_info_update', updatedAt: '2027-01-01T00:00:00Z' },
      { sessionUpdate: 'prompt_suggestions_update', suggestions: [{ prompt: [textBlock('Run the tests')] }] },
    );
    assert.deepEqual([state.agentTitle, state.suggestions], ['Named', ['Run the tests']]);
  });

  it('show a compaction once, with less context used after it, and no made-up quota', async () => {
    const cost = { amount: 0.25, currency: 'USD' };
    const compaction = { sessionUpdate: 'compaction_update', compactionId: 'c' };
    const { state, items } = await after(
      { sessionUpdate: 'usage_update', used: 20_000, size: 200_000, cost },
      { ...compaction, status: 'in_progress' },
      ...['We fixed ', 'it.'].map((text) => ({
        ...compaction,
        sessionUpdate: 'compaction_summary_chunk',
        content: textBlock(text),
      })),
      { ...compaction, status: 'completed' },
      { sessionUpdate: 'usage_update', used: 4000, size: 200_000 },
    );
    assert.deepEqual(
      items.map(({ title, output }) => [title, output]),
      [['The conversation was compacted.', 'We fixed it.']],
    );
    assert.deepEqual([state.usage, state.quota], [{ used: 4000, size: 200_000, cost }, undefined]);
  });

  it('keep a field that a patch leaves out, clear one that it sets to null, and say why a subagent failed', async () => {
    const compaction = { sessionUpdate: 'compaction_update', compactionId: 'c', status: 'failed' };
    const subagent = (sessionId, state?) => ({ sessionUpdate: 'subagent_update', sessionId, state });
    const { items } = await after(
      { ...compaction, error: 'Too long' },
      compaction,
      subagent('a', { state: 'running' }),
      subagent('a', null),
      subagent('b', { state: 'idle', stopReason: 'error', error: { code: -32603, message: 'No model' } }),
      subagent('b'),
    );
    assert.deepEqual(
      items.map(({ state, detail, parent }) => [state ?? detail, parent]),
      [
        ['Too long', undefined],
        ['unknown', undefined],
        ['idle', undefined],
        ['No model', 'b'],
      ],
    );
  });

  it('show a notice until the next prompt, outside the transcript', async () => {
    const { session, state, items } = await after({
      sessionUpdate: 'notice',
      severity: 'warning',
      title: 'Slow',
      description: 'Very',
    });
    assert.deepEqual(
      [Object.values(state.banners), items],
      [[{ severity: 'warning', title: 'Slow', detail: 'Very' }], []],
    );
    session.send({ text: 'Next' });
    await until('it to go', () => !Object.keys(session.state.banners).length);
  });

  it('give the quota with its reset time, and offer another agent once it is spent', async () => {
    const meters = [
      { meterId: '5h', label: '5 hours', usedPercent: 40, resetsAt: '2027-01-02T12:00:00Z' },
      { meterId: 'credits', limit: 200, remaining: 50 },
      { meterId: 'unknown' },
    ];
    const pool = { poolId: 'plan', label: 'Pro', meters };
    const { session, turn } = await inTurn({
      capabilities: { quota: {} },
      on: { 'quota/status': () => ({ pools: [pool] }) },
    });
    assert.deepEqual(plain(await until('the quota', () => session.state.quota)), [
      { label: 'Pro · 5 hours', usedPercent: 40, resetsAt: Date.UTC(2027, 0, 2, 12) },
      { label: 'Pro · credits', usedPercent: 75 },
    ]);
    turn.peer.notify('quota/status_update', { pools: [{ ...pool, state: 'exhausted' }] });
    assert.deepEqual(labelsOf(await bannerOf(session, 'quota')), ['Continue With…']);
  });

  it('nest a subagent with its own calls and requests, which outlive the turn, and stop it', async () => {
    const { w, session, turn } = await inTurn();
    const subagent = { sessionUpdate: 'subagent_update', sessionId: 'child' };
    turn.update({ ...subagent, title: 'Explorer', capabilities: { cancel: {} }, state: { state: 'running' } });
    turn.tool('t', { title: 'Parent’s', status: 'completed' });
    turn.peer.update('child', agentChunk('Looking.'));
    turn.peer.update('child', { sessionUpdate: 'plan', entries: [{ content: 'Not the session’s' }] });
    await finish(session, turn);
    const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }];
    void turn.peer.request('session/request_permission', {
      sessionId: 'child',
      toolCall: { toolCallId: 't', title: 'Child’s' },
      options,
    });
    const request = await requestOf(session);
    assert.deepEqual([request.parent, request.tool.title], ['child', 'Child’s']);
    assert.deepEqual(await shown(session), [
      'user: Go',
      'subagent: Explorer',
      'tool: Parent’s (completed)',
      '  agent: Looking.',
      '  tool: Child’s (pending)',
    ]);
    assert.deepEqual([session.state.subagents[0]!.stoppable, session.state.plans], [true, []]);
    await session.link!.stopTool!('child');
    assert.deepEqual(await w.agent.waitFor('session/cancel'), { sessionId: 'child' });
    await until('its request to go', () => !session.state.requests.length);
    turn.update({ ...subagent, state: { state: 'idle' } });
    await until('its end', () => !session.state.subagents.length);
  });

  it('show a message between sessions, whose chunk may come first', async () => {
    const { session } = await after(
      { sessionUpdate: 'subagent_update', sessionId: 'child', title: 'Explorer' },
      { sessionUpdate: 'session_message_chunk', messageId: 'm', content: textBlock('Look ') },
      { sessionUpdate: 'session_message', messageId: 'm', recipientSessionId: 'child' },
      { sessionUpdate: 'session_message_chunk', messageId: 'm', content: textBlock('here.') },
      { sessionUpdate: 'session_message', messageId: 'copy', recipientMessageId: 'theirs', content: [textBlock('Hi')] },
    );
    const { title, content } = await lastItem(session);
    assert.deepEqual([title, content], ['Message to Explorer', [{ kind: 'text', text: 'Look here.' }]]);
  });

  it('nest under a tool call what an adapter marks so', async () => {
    const _meta = { claudeCode: { parentToolUseId: 't' } };
    const { items } = await after(call({}), { ...agentChunk('Inner'), _meta }, call({ toolCallId: 'inner', _meta }));
    assert.deepEqual(
      items.map((item) => item.parent),
      [undefined, 't', 't'],
    );
  });
});
