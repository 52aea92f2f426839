// The installed plugin modules, loaded by a stand-in for their agent in a real terminal session.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookWriter } from '../../../../src/catalog/hooks/formats';
import { reaches, shown } from '../../../support/acp-window';
import { extensionRoot } from '../../../support/built';
import { tempFolder } from '../../../support/temp';
import { terminalWindow, tuiProvider } from '../../../support/terminal-window';
import { until } from '../../../support/until';

const hooksOf = (id) =>
  JSON.parse(readFileSync(join(extensionRoot, `providers/acp/${id}/provider.json`), 'utf8')).hooks;

const said = (role, text) => ({ role, content: [{ type: 'thinking' }, { type: 'text', text }] });
const messages = [said('user', 'Fix é'), said('assistant', 'Looking.'), said('assistant', 'Fixed.')];
const thread = { id: 'T-1' };

const PI_TURN = [
  ['session_start', { reason: 'startup' }],
  ['before_agent_start', { prompt: 'Fix é', systemPrompt: 'You are…' }],
  ['agent_start', {}],
  ['agent_end', { messages }],
];
const AMP_TURN = [
  ['session.start', { thread }],
  ['agent.start', { thread, message: 'Fix é' }],
  ['agent.end', { thread, message: 'Fix é', status: 'done', messages }],
];
const TURNS = { pi: PI_TURN, 'oh-my-pi': PI_TURN, 'prime-agent': PI_TURN, amp: AMP_TURN };

const standIn = (turn) => `
const { default: plugin } = await import(process.env.HOME + '/.tui/plugin.mjs');
const handlers = new Map();
plugin({ on: (name, handler) => handlers.set(name, handler) });
const context = { sessionManager: { getSessionFile: () => '/sessions/1.jsonl' } };
for (const [type, event] of ${JSON.stringify(turn)}) await handlers.get(type)?.({ type, ...event }, context);
console.log(handlers.size);
process.stdin.resume();
`;

describe('A hook plugin', () => {
  let window;
  afterEach(() => window?.close().finally(() => (window = undefined)));

  async function play(id, turn) {
    const files = tuiProvider([], {
      binaries: ['node'],
      terminal: { baseArgs: ['--input-type=module', '--eval', standIn(turn), '--'] },
      configRoot: { default: '~/.tui' },
      hooks: { ...hooksOf(id), file: 'plugin.mjs' },
    });
    window = terminalWindow({ files });
    const session = await window.create();
    await session.connect();
    return session;
  }

  for (const [id, turn] of Object.entries(TURNS)) {
    it(`reports the prompt, the answer and the conversation of ${id}`, async () => {
      const session = await play(id, turn);
      await until('the answer', async () => (await shown(session)).length > 1);
      await reaches(session, 'idle');
      assert.deepEqual(await shown(session), ['user: Fix é', 'agent: Fixed.']);
      assert.equal(session.state.agentSessionId, id === 'amp' ? 'T-1' : '/sessions/1.jsonl');
    });
  }

  it('reports why a turn failed', async () => {
    const failure = { role: 'assistant', content: [], stopReason: 'error', errorMessage: 'No quota' };
    const session = await play('pi', PI_TURN.with(-1, ['agent_end', { messages: [failure] }]));
    await reaches(session, 'failed');
    assert.equal((await session.history()).at(-1).output, 'No quota');
  });

  it('does nothing outside Muster', async () => {
    const HOME = tempFolder({ '.tui/plugin.mjs': await hookWriter(hooksOf('pi'), 'pi').install(undefined) });
    const args = ['--input-type=module', '--eval', standIn(PI_TURN)];
    assert.equal(execFileSync(process.execPath, args, { env: { HOME }, input: '', encoding: 'utf8' }), '0\n');
  });
});
