// Each recording of a real agent is played to the real runtime, and must fold to what a user should see.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plainChoice } from '../../../../src/core/requests';
import type { Session } from '../../../../src/sessions/session';
import { outlineOf, type AcpWindow } from '../../../support/acp-window';
import { extensionRoot } from '../../../support/built';
import type { Peer } from '../../../support/scripted-agent';
import { until } from '../../../support/until';
import { requestOf, windows } from './window';

const FOLDER = join(extensionRoot, 'test/fixtures/recordings');
const AGENTS = readdirSync(FOLDER).flatMap((name) => /^(\w+)-turn\./.exec(name)?.[1] ?? []);
const COMMAND = 'echo ran > shell.txt && cat hello.txt';
const TURN = '[turn] Edit the file and run a command.';
/** One agent has a model of its own that needs no key, and one tells of a bad key in its reply. */
const WITHOUT_WALL = { 'opencode-no-key': /^agent: Pong\.$/, 'copilot-bad-key': /^agent: .*Authentication failed/ };

describe('Recordings of real ACP agents', () => {
  const { open } = windows();

  function recording(w: AcpWindow, name: string): { from: string; message: any }[] {
    const text = readFileSync(join(FOLDER, `${name}.ndjson`), 'utf8').replaceAll('/project', w.folder);
    return text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  /** Plays the agent's side, and has the user do what the recorded client did. `opening` has the session's start. */
  async function play(name: string, opening = name) {
    const w = await open();
    w.agents.scripted = { name: 'Agent', url: await w.agent.listen('tcp') };
    const [start, rows] = [recording(w, opening), recording(w, name)];
    const call = (method: string) =>
      start.find(({ from, message }) => from === 'client' && message.method === method)?.message;
    const answerTo = (id: number, among = start) =>
      among.find(({ from, message }) => from === 'agent' && message.id === id && !message.method)!.message;
    const reply = ({ result, error }) => (error ? Promise.reject(error) : result);
    const firstPrompt = rows.findIndex(({ message }) => message.method === 'session/prompt');
    const early = rows.slice(0, firstPrompt).filter(({ message }) => message.method === 'session/update');
    const load = call('session/load');
    w.agent.on.initialize = () => reply(answerTo(call('initialize').id));
    w.agent.on['auth/status'] = () => ({ state: 'unknown' });
    w.agent.on[load ? 'session/load' : 'session/new'] = (_, peer) => {
      early.forEach(({ message }) => peer.send(message));
      return reply(answerTo((load ?? call('session/new')).id));
    };
    const session: Session = await w.start({ agentSessionId: load?.params.sessionId });
    await session.connect().catch(() => {});

    const asked: any[] = [];
    const prompts = new Map<number, any>();
    const peer = w.agent.peers[0] as Peer;
    for (const { from, message } of firstPrompt < 0 ? [] : rows.slice(firstPrompt)) {
      const { id, method, params, result, error } = message;
      if (from === 'client' && method === 'session/prompt')
        prompts.set(id, await w.turn(session, params.prompt[0].text));
      else if (from === 'client' && method === 'session/cancel') await session.stop();
      else if (from === 'client' && result?.outcome?.optionId) {
        const { id, choices } = asked.at(-1);
        const verdict = choices.find((choice) => choice.id === result.outcome.optionId).kind.split('_')[0];
        await session.answer(id, { kind: 'choice', choiceId: plainChoice(asked.at(-1), verdict)!.id });
      } else if (from === 'agent' && method) {
        peer.send({ ...message, params: { ...params, sessionId: session.state.agentSessionId } });
        if (method === 'session/request_permission') asked.push(await requestOf(session));
      } else if (from === 'agent' && prompts.has(id)) {
        if (error) prompts.get(id).fail(error.code, error.message, error.data);
        else prompts.get(id).end(result.stopReason);
        await until('the end of the turn', () => !session.state.inTurn);
      }
    }
    await peer.request('_flush', {}).catch(() => {});
    const items: any[] = await session.history();
    assert.deepEqual(
      w.logged.filter((line) => /malformed|Not ACP/.test(line)),
      [],
    );
    assert.deepEqual(session.state.requests, []);
    assert.deepEqual(
      outlineOf(items).filter((line) => /\((pending|in_progress)\)$/.test(line)),
      [],
    );
    const texts = (kind: string) => items.filter((item) => item.kind === kind).map((item) => item.text ?? item.title);
    return { w, session, items, asked, texts };
  }

  it('cover six agents in six scenarios', () => assert.deepEqual([AGENTS.length, readdirSync(FOLDER).length], [6, 36]));

  for (const agent of AGENTS) {
    describe(agent, () => {
      it('turn', async () => {
        const { w, session, items, asked, texts } = await play(`${agent}-turn`);
        assert.deepEqual(texts('user'), [TURN]);
        assert.deepEqual(texts('agent'), ['I will edit the file and then run a command.', 'All done.']);
        assert.deepEqual(texts('notice'), []);
        assert.deepEqual(
          asked.map(({ tool }) => tool.toolKind),
          ['edit', 'execute'],
        );
        assert.match(asked[0].tool.content.find(({ kind }) => kind === 'diff').newText, /agent/);
        assert.equal(asked[1].tool.command ?? asked[1].title, COMMAND);
        const [edit, command] = asked.map(({ toolId }) => items.find(({ id }) => id === toolId));
        assert.equal(edit.content.find(({ kind }) => kind === 'diff').path, join(w.folder, 'hello.txt'));
        assert.match(command.output, /hello agent/);
        assert.deepEqual([edit.status, command.status], ['completed', 'completed']);
        assert.equal(session.state.options.filter(({ category }) => category === 'mode').length, 1);
        assert.ok(session.state.commands.length > 0);
      });

      it('cancel', async () => {
        const { session, texts } = await play(`${agent}-cancel`, `${agent}-turn`);
        assert.deepEqual(texts('user'), ['[slow] Talk for a while.', '[turn] Cancel at the permission request.']);
        assert.match(texts('agent')[0], /^word0 word1/);
        assert.deepEqual([texts('notice'), session.state.status], [['Stopped.', 'Stopped.'], 'idle']);
      });

      it('reject', async () => {
        const { session, items, asked } = await play(`${agent}-reject`, `${agent}-turn`);
        const rejected = asked.map(({ toolId }) => items.find(({ id }) => id === toolId));
        assert.ok(
          rejected.length && rejected.every(({ status, decision }) => status !== 'completed' && !decision.allowed),
        );
        assert.equal(session.state.status, 'idle');
      });

      it('load', async () => {
        const { texts } = await play(`${agent}-load`);
        assert.deepEqual(
          [texts('user')[0], texts('user').at(-1), texts('agent').at(-1)],
          [TURN, '[ping] Still there?', 'Pong.'],
        );
        assert.doesNotMatch(texts('user').join(), /session_context|Function Response|Request interrupted/);
        assert.ok(texts('agent').includes('All done.'));
      });

      for (const [scenario, opening] of [
        ['no-key', 'no-key'],
        ['bad-key', 'turn'],
      ]) {
        it(scenario!, async () => {
          const { session, items } = await play(`${agent}-${scenario}`, `${agent}-${opening}`);
          const said = session.state.banners.problem?.title ?? outlineOf(items).at(-1) ?? session.state.status;
          assert.match(said, WITHOUT_WALL[`${agent}-${scenario}`] ?? /Agent needs you to sign in/);
        });
      }
    });
  }
});
