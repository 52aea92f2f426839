// The parts of ACP beyond a plain turn, each with a real agent against the fake model.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { plainChoice } from '../../src/core/requests';
import type { Session } from '../../src/sessions/session';
import { startProcess } from '../../src/system/processes';
import { shown, windowOver, type HostOptions } from '../support/acp-window';
import { FAKE_KEY, prepareAgents, type AgentName, type AgentRig } from '../support/real-agents';
import { until } from '../support/until';

const WAIT_MS = 25_000;

const waitFor = <T>(session: Session, what: string, probe: () => T) =>
  until(what, probe, WAIT_MS).catch(async (error) => {
    throw new Error(`${error.message} ${JSON.stringify([session.state.banners, await session.history(6)])}`);
  });

/** Sends a prompt, allows whatever is asked, and waits for the end of its turn. */
async function turn(session: Session, text: string): Promise<void> {
  session.send({ text });
  await waitFor(session, `the end of ${text}`, async () => {
    for (const request of session.state.requests) {
      if (request.kind !== 'permission') continue;
      await session.answer(request.id, { kind: 'choice', choiceId: plainChoice(request, 'allow')!.id });
    }
    return !session.state.queue.length && !session.state.inTurn;
  });
}

/** Gives the tests of one `describe` a window in which this agent is installed. */
function withAgent(name: AgentName, options: (rig: AgentRig) => HostOptions | Promise<HostOptions> = () => ({})) {
  const it = {} as { rig: AgentRig; w: ReturnType<typeof windowOver>; chat(fields?: object): Promise<Session> };
  before(async () => {
    const rig = await prepareAgents([name]);
    const agents = { [name]: { env: rig.envOf(name) } };
    const w = windowOver({ env: rig.env, agents, ...(await options(rig)) }, rig.folder);
    Object.assign(it, { rig, w, chat: (fields) => w.chat({ providerId: name, ...fields }) });
  });
  after(async () => {
    await it.w.dispose();
    await it.rig.stop();
  });
  return it;
}

describe('ACP with real agents', function () {
  this.timeout(WAIT_MS * 2);

  for (const name of ['claude', 'codex'] as const) {
    describe(name, () => {
      const server = {
        name: 'oracle',
        type: 'stdio',
        command: 'node',
        args: [join(__dirname, '../support/mcp-server.mjs')],
        env: { WORD: 'quince' },
      };
      const agent = withAgent(name, () => ({ mcpServers: async () => [server] }) as HostOptions);
      let session: Session;
      before(async () => {
        // Shows what the model is told of the conversation.
        const response = ({ messages }) => ({
          content: `Heard: ${[...new Set(JSON.stringify(messages).match(/(apple|banana)-\d/g))]}.`,
        });
        agent.rig.models[name].on('[recall]', { response });
        session = await agent.chat();
      });

      it('forks from a message, and the fork knows only what came before', async () => {
        await turn(session, '[ping] apple-1');
        await turn(session, '[ping] banana-2');
        const fork = await agent.w.sessions.fork(session, session.state.turn);
        await turn(fork, '[recall]');
        assert.deepEqual(await shown(fork), [
          'user: [ping] apple-1',
          'agent: Pong.',
          'user: [recall]',
          'agent: Heard: apple-1.',
        ]);
        await agent.w.sessions.close(fork);
      });

      it('forks the whole conversation', async () => {
        const fork = await agent.w.sessions.fork(session);
        await turn(fork, '[recall]');
        assert.deepEqual((await shown(fork)).slice(4), ['user: [recall]', 'agent: Heard: apple-1,banana-2.']);
        await agent.w.sessions.close(fork);
      });

      it('steers a running turn', async () => {
        agent.rig.models[name].on('[long]', { response: { content: 'word '.repeat(40) }, latency: 150 });
        session.send({ text: '[long]' });
        await waitFor(session, 'the stream', async () => (await shown(session)).at(-1)!.startsWith('agent: word'));
        const running = session.state.turn;
        session.send({ text: '[recall] banana-3' });
        await session.outbox.steer(session.state.queue[0]!.id);
        await waitFor(session, 'the end', () => !session.state.inTurn);
        assert.equal(session.state.turn, running, 'no other turn began');
        assert.match((await shown(session)).slice(running).join('\n'), /user: \[recall\] banana-3.*Heard: .*banana-3/s);
      });

      if (name === 'claude') {
        it('calls a tool of an MCP server', async () => {
          agent.rig.models.claude.onToolCalls('[mcp]', [['mcp__oracle__word', {}]]);
          await turn(session, '[mcp]');
          assert.match(JSON.stringify(await session.history(2)), /The word is quince/);
        });

        it('asks a question in a form, and the model gets the answer', async () => {
          const options = ['apple-7', 'Pear'].map((label) => ({ label, description: 'A fruit' }));
          const questions = [{ question: 'Which fruit?', header: 'Fruit', multiSelect: false, options }];
          agent.rig.models.claude.onToolCalls('[ask]', [['AskUserQuestion', { questions }]]);
          const asking = turn(session, '[ask]');
          const form: any = await waitFor(session, 'the form', () => session.state.requests[0]);
          const [choice, other] = form.fields;
          assert.deepEqual([choice.choices.map(({ name }) => name), other.type], [['apple-7', 'Pear'], 'string']);
          await session.answer(form.id, { kind: 'accept', values: { [other.name]: 'banana-8' } });
          await asking;
          await turn(session, '[recall]');
          assert.match((await shown(session)).at(-1)!, /banana-8/);
        });

        it('nests a subagent', async () => {
          const task = { description: 'Say pong', prompt: '[ping]', subagent_type: 'general-purpose' };
          agent.rig.models.claude.onToolCalls('[delegate]', [['Agent', task]]);
          await turn(session, '[delegate]');
          await waitFor(session, 'its reply', async () => (await shown(session)).includes('  agent: Pong.'));
          await waitFor(session, 'its end', () => !session.state.subagents.length);
          assert.ok((await shown(session)).includes('subagent: Say pong'));
        });
      }

      it('lists a renamed session, opens it as one begun outside, and deletes it', async () => {
        const { sessions, folder } = agent.w;
        const { agentSessionId } = session.state;
        const listed = async () =>
          (await sessions.agentSessions({ providerId: name, cwd: folder })).filter(
            (each) => each.agentSessionId === agentSessionId,
          );
        await sessions.rename(session.id, 'Fruit');
        await sessions.close(session);
        assert.deepEqual(
          (await listed()).map(({ title }) => title),
          ['Fruit'],
        );
        const outside = await agent.chat({ agentSessionId });
        assert.deepEqual((await shown(outside)).slice(0, 3), [
          'user: [ping] apple-1',
          'agent: Pong.',
          'user: [ping] banana-2',
        ]);
        assert.equal(await sessions.delete(outside.id), true);
        assert.deepEqual(await listed(), []);
      });
    });
  }

  describe('gemini', () => {
    const agent = withAgent('gemini', (rig) => {
      const { GEMINI_API_KEY: _, ...env } = rig.env;
      return {
        env,
        agents: { gemini: { env: { GOOGLE_GEMINI_BASE_URL: rig.models.gemini.url } } },
        askSecret: async () => FAKE_KEY,
      };
    });

    it('signs in with a key, and then creates a file through the client', async () => {
      const path = join(agent.rig.folder, 'new/made.txt');
      agent.rig.models.gemini.onToolCalls('[create]', [['write_file', { file_path: path, content: 'made\n' }]]);
      const session = await agent.w.start({ providerId: 'gemini' });
      const creating = turn(session, '[create]');
      const { actions } = await waitFor(session, 'the wall', () => session.state.banners.problem);
      await session.runAction(actions!.find(({ label }) => /API key/.test(label))!);
      await creating;
      assert.equal(readFileSync(path, 'utf8'), 'made\n');
    });
  });

  describe('qwen', () => {
    const agent = withAgent('qwen');

    it('creates a file through the client, which tells it that the file is missing', async () => {
      const path = join(agent.rig.folder, 'new/made.txt');
      agent.rig.models.qwen.onToolCalls('[create]', [['write_file', { file_path: path, content: 'made\n' }]]);
      await turn(await agent.chat(), '[create]');
      assert.equal(readFileSync(path, 'utf8'), 'made\n');
    });
  });

  describe('copilot over TCP', () => {
    let serve: () => ReturnType<typeof startProcess>;
    const agent = withAgent('copilot', async (rig) => {
      const probe = createServer().listen(0, '127.0.0.1');
      await once(probe, 'listening');
      const { port } = probe.address() as AddressInfo;
      probe.close();
      const { command, args, ...options } = rig.launch('copilot');
      serve = () => startProcess(command, [...args, '--port', String(port)], options);
      return { agents: { server: { url: `tcp://127.0.0.1:${port}` } } };
    });

    it('reconnects to a restarted server and resumes the conversation', async () => {
      let server = await serve();
      try {
        const session = await agent.w.start({ providerId: 'server', lazy: true });
        await waitFor(session, 'the server', () => session.connect().catch(() => undefined));
        await turn(session, '[ping] One');
        const { agentSessionId } = session.state;
        await server.kill();
        server = await serve();
        await turn(session, '[ping] Two');
        assert.deepEqual(await shown(session), [
          'user: [ping] One',
          'agent: Pong.',
          'user: [ping] Two',
          'agent: Pong.',
        ]);
        assert.equal(session.state.agentSessionId, agentSessionId);
      } finally {
        await server.kill();
      }
    });
  });
});
