// Keys that a user gives Muster reach no log, transcript or export.
import fc from 'fast-check';
import assert from 'node:assert/strict';
import { Redactor } from '../../../src/core/redactor';
import { sessionMarkdown } from '../../../src/editor/history/session-markdown';
import { acpWindow, reaches } from '../../support/acp-window';
import { isolatedEnvironment } from '../../support/environment';
import { tempFolder } from '../../support/temp';
import { terminalWindow, TUI_PROGRAM, tuiProvider } from '../../support/terminal-window';
import { until } from '../../support/until';

const KEY = 'sk-own-0123456789abcdef';
const SECRET_PART = /0123456789/;

/** What comes out for text that goes in as these chunks, before the turn's end and with it. */
function streamed(chunks) {
  const redactor = new Redactor();
  redactor.add(KEY);
  let text = '';
  const emit = redactor.guard((event) => (text += event.text ?? ''));
  for (const chunk of chunks) emit({ type: 'text', role: 'agent', text: chunk });
  const live = text;
  emit({ type: 'turn-end', reason: 'end_turn' });
  return { live, whole: text };
}

const kept = async (session) => JSON.stringify([await session.history(), session.state]);

describe('A key that an agent repeats', () => {
  it('is hidden in plain text and in JSON, whatever its characters', () => {
    for (const key of ['sk-plain-and-long', 'pass"word\\of-a-server', 'first line\nsecond line']) {
      const redactor = new Redactor();
      redactor.addFrom({ DB_PASSWORD: key, REGION: 'not-a-secret-at-all' });
      const said = `${key} in not-a-secret-at-all`;
      const shown = [redactor.hide(said), JSON.parse(redactor.hide(JSON.stringify(said)))];
      assert.deepEqual(shown, Array(2).fill('[hidden] in not-a-secret-at-all'));
    }
  });

  it('is hidden however the stream is cut, and all other text comes through', () => {
    const words = fc.array(fc.constantFrom(KEY, KEY.slice(0, 9), KEY.slice(0, -1), 's', 'sk-', ' and ', '$&'));
    const property = fc.property(words, fc.array(fc.nat(30)), (parts, sizes) => {
      const said = parts.join('');
      let rest = said;
      const chunks = sizes.map((size) => [rest.slice(0, size), (rest = rest.slice(size))][0]);
      const withoutOpenings = (text) => text.replace(/(sk-own)*\[hidden\]/g, '[hidden]');
      assert.equal(withoutOpenings(streamed([...chunks, rest]).whole), said.replaceAll(KEY, '[hidden]'));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('holds up no word that merely begins like it', () => {
    assert.equal(streamed(['It works', ' with sk-', 'own']).live, 'It works with sk-own');
    assert.deepEqual(streamed(['sk-own-01']), { live: 'sk-own', whole: 'sk-own-01' });
  });

  it('reaches no log, transcript or export of a chat, whatever its variable is called', async () => {
    const password = 'typed-0123456789-for-a-server';
    const server = { name: 'db', type: 'stdio', command: 'db', args: [password], env: {}, secrets: [password] };
    const w = await acpWindow({}, { tracing: () => true, mcpServers: async () => [server] });
    try {
      await w.host.keys.setVariable('scripted', 'ACME_PAT', KEY);
      const session = await w.chat();
      const turn = await w.turn(session);
      assert.equal(turn.peer.env.ACME_PAT, KEY);
      turn.peer.stderr(`using ${KEY}\n`);
      turn.tool('env', { title: `echo ${KEY}`, rawInput: { command: `echo ${KEY}` }, rawOutput: password });
      const { terminalId } = await turn.request('terminal/create', { command: 'echo $ACME_PAT' });
      await turn.request('terminal/wait_for_exit', { terminalId });
      assert.equal((await turn.request('terminal/output', { terminalId })).output.trim(), KEY);
      for (const chunk of ['It is sk-', 'own-01234', '56789abc', 'def.']) {
        turn.say(chunk);
        // A round trip, so that the chunks are not read as one.
        await turn.request('terminal/output', { terminalId });
      }
      turn.end();
      await reaches(session, 'idle');
      const exported = sessionMarkdown(session.state, await session.history());
      assert.match(exported, /It is sk-own\[hidden\]\./);
      assert.ok(w.logged.some((line) => line.includes('session/new')));
      assert.doesNotMatch([exported, await kept(session), ...w.logged].join('\n'), SECRET_PART);
    } finally {
      await w.close();
    }
  });

  it('reaches no transcript of a terminal through its hooks', async () => {
    const env = { ...isolatedEnvironment(tempFolder(), TUI_PROGRAM), TUI_API_KEY: KEY };
    const auth = [{ type: 'env_var', vars: [{ name: 'TUI_API_KEY' }] }];
    const w = terminalWindow({ env, files: tuiProvider([], { auth }) });
    try {
      const session = await w.create();
      await session.connect();
      await reaches(session, 'idle');
      session.send({ text: 'variable TUI_API_KEY' });
      await until('the answer', async () => (await session.history()).some(({ text }) => text === 'It is [hidden].'));
      assert.doesNotMatch(await kept(session), SECRET_PART);
    } finally {
      await w.close();
    }
  });
});
