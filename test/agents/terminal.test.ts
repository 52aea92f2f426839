// The real terminal UIs, without the editor.
import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reaches, shown } from '../support/acp-window';
import { prepareAgents } from '../support/real-agents';
import { writeFiles } from '../support/temp';
import { press, screenOf, screenShows, terminalWindow } from '../support/terminal-window';
import { until } from '../support/until';

/** The agents ignore keys for a moment after a dialog opens, so that typing ahead answers nothing. */
const DIALOG_GUARD_MS = 500;

/** With any plugin, OpenCode waits for an npm install unless this looks done. */
const dependencies = { '@opencode-ai/plugin': '*' };
const PLUGIN_SDK = {
  '.config/opencode/node_modules/.keep': '',
  '.config/opencode/package.json': { dependencies },
  '.config/opencode/package-lock.json': { packages: { '': { dependencies } } },
};

const MCP_SERVER = join(__dirname, '../support/mcp-server.mjs');

const AGENTS = {
  claude: { dialog: /Do you want to/, answersByHook: true },
  codex: { dialog: /Would you like to/, startsWith: /Trust all and continue/ },
  gemini: { dialog: /Allow once/ },
  opencode: { dialog: /Allow once/, homeFiles: PLUGIN_SDK },
  qwen: { dialog: /Yes, allow once/, silentOnEsc: true },
};

for (const [name, { dialog, startsWith, silentOnEsc, answersByHook, homeFiles = {} }] of Object.entries(AGENTS)) {
  describe(`The terminal UI of ${name}`, function () {
    this.timeout(60_000);
    let rig, window, session;
    const replies = async (text) =>
      (await shown(session)).filter((line) => line.startsWith('agent:') && line.includes(text)).length;

    async function answerInTerminal(shows, ...keys) {
      await screenShows(session, shows, 30_000);
      for (const key of keys) await sleep(DIALOG_GUARD_MS).then(() => press(session, key));
    }

    before(async () => {
      rig = await prepareAgents([name]);
      writeFiles(rig.home, homeFiles);
      const args = ['-c', 'echo "$WORD" >"$0"; exec "$@"', join(rig.home, 'word'), process.execPath, MCP_SERVER];
      const mcpServers = async () => [
        { name: 'oracle', type: 'stdio', command: '/bin/sh', args, env: { WORD: 'swordfish' } },
      ];
      window = terminalWindow({ files: {}, env: rig.env, mcpServers }, rig.folder);
      session = await window.create(name);
    });

    afterEach(async function () {
      if (this.currentTest.state === 'failed') console.log(screenOf(session).slice(-3000));
    });

    after(() => window.close().finally(rig.stop));

    it('takes its first prompt at launch, and reports the turn, its requests and its answer', async () => {
      const statuses = [];
      session.onChange(({ keys }) => keys.includes('status') && statuses.push(session.state.status));
      session.send({ text: '[turn] please' });
      await session.connect();
      if (startsWith) await answerInTerminal(startsWith, '2', '\r');
      const asked = [];
      for (const step of ['the edit', 'the command']) {
        const request = await until(step, () => session.state.requests.find(({ id }) => id !== asked[0]?.id), 30_000);
        asked.push(request);
        await answerInTerminal(dialog, '\r');
      }
      await reaches(session, 'idle');
      assert.deepEqual(statuses.slice(statuses.lastIndexOf('unknown') + 1), [
        'working',
        'waiting',
        'working',
        'waiting',
        'working',
        'idle',
      ]);
      const [edit, command] = asked.map(({ tool }) => tool);
      assert.deepEqual(
        [edit.toolKind, edit.locations, edit.command],
        ['edit', [{ path: join(rig.folder, 'hello.txt') }], undefined],
      );
      assert.match(edit.content[0].newText, /agent/);
      assert.deepEqual([command.toolKind, command.command], ['execute', 'echo ran > shell.txt && cat hello.txt']);
      assert.equal(readFileSync(join(rig.folder, 'hello.txt'), 'utf8'), 'hello agent\n');
      const lines = await shown(session);
      assert.deepEqual(
        lines.filter((line) => line.startsWith('user:')),
        ['user: [turn] please'],
      );
      assert.deepEqual(
        lines.filter((line) => /^tool:(?!.*\(completed\)$)/.test(line)),
        [],
      );
      assert.deepEqual(
        lines.filter((line) => line.startsWith('agent:')),
        ['agent: All done.'],
      );
    });

    it('starts the user’s MCP server with its variables', async function () {
      if (!(await window.catalog.provider(name)).manifest.terminal.mcp) return this.skip();
      const file = join(rig.home, 'word');
      assert.equal(await until('the server', () => existsSync(file) && readFileSync(file, 'utf8')), 'swordfish\n');
    });

    it('takes queued prompts of many lines, each once', async () => {
      const long = `${Array.from({ length: 200 }, (_, line) => `line ${line}`).join('\n')}\n[ping]`;
      session.send({ text: long });
      session.send({ text: '[ping] again' });
      await until('two replies', async () => (await replies('Pong.')) === 2);
      assert.deepEqual((await shown(session)).slice(-4), [
        `user: ${long}`,
        'agent: Pong.',
        'user: [ping] again',
        'agent: Pong.',
      ]);
    });

    it('is told Muster’s note with a prompt that the user types', async function () {
      if (!(await window.catalog.provider(name)).manifest.hooks.context) return this.skip();
      session.amend({ preamble: 'The user undid "a".' });
      await answerInTerminal(/Pong/, 'go on', '\r');
      await until('the reply', async () => (await replies('Pong.')) === 3);
      const records = () => globSync(join(rig.home, `.${name}/**/*.jsonl`)).map((file) => readFileSync(file, 'utf8'));
      await until('the note in the agent’s own transcript', () => records().join().includes('The user undid'));
      assert.ok((await shown(session)).includes('user: go on'));
      assert.equal(session.state.preamble, undefined);
    });

    it('resumes its own conversation after a restart', async () => {
      const { agentSessionId } = session.state;
      const before = await replies('Pong.');
      await session.disconnect();
      session.send({ text: '[ping] once more' });
      await session.connect();
      if (session.state.queue.length > 0) {
        // It takes no prompt when it resumes, and does not report that it is ready.
        await screenShows(session, /\[ping\] again/, 30_000);
        await session.outbox.paste(session.state.queue[0].id);
        await answerInTerminal(/once more/, '\r');
      }
      await until('the reply', async () => (await replies('Pong.')) > before, 30_000);
      assert.equal(session.state.agentSessionId, agentSessionId);
      await screenShows(session, /\[ping\] again/);
    });

    it('takes Reject from Muster', async function () {
      if (!answersByHook) return this.skip();
      rig.resetFolder();
      const before = readFileSync(join(rig.folder, 'hello.txt'), 'utf8');
      session.send({ text: '[turn] not this' });
      await reaches(session, 'waiting');
      await until('the turn to end', async () => {
        for (const { id } of session.state.requests) await session.answer(id, { kind: 'choice', choiceId: 'reject' });
        return session.state.status === 'idle';
      });
      assert.equal(readFileSync(join(rig.folder, 'hello.txt'), 'utf8'), before);
      assert.equal(existsSync(join(rig.folder, 'shell.txt')), false);
      assert.ok((await shown(session)).includes('tool: Edit hello.txt (cancelled)'));
    });

    it('does not stay waiting after Esc in its dialog', async () => {
      rig.resetFolder();
      session.send({ text: '[turn] again' });
      await reaches(session, 'waiting');
      await answerInTerminal(dialog, '\x1b');
      assert.equal(session.state.status, 'unknown');
      if (!silentOnEsc) await until('the turn to end', () => !session.state.inTurn);
      assert.equal(existsSync(join(rig.folder, 'shell.txt')), false);
    });
  });
}
