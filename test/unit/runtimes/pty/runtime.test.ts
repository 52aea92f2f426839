import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { QUIET_PORTS } from '../../../../src/runtimes/pty/listener';
import { reaches, shown } from '../../../support/acp-window';
import { extensionRoot } from '../../../support/built';
import { writeFiles } from '../../../support/temp';
import { press, screenOf, screenShows, terminalWindow, TUI_HOOKS, tuiProvider } from '../../../support/terminal-window';
import { until } from '../../../support/until';

const post = (url, payload = {}, headers = {}) =>
  new Promise((resolve, reject) =>
    request(url, { method: 'POST', headers, agent: false }, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(JSON.stringify(payload)),
  );

describe('A terminal session', () => {
  let window;
  afterEach(() => window.close());

  async function open(flags = [], manifest = {}, options = {}) {
    window = terminalWindow({ files: tuiProvider(flags, manifest), ...options });
    return window.create();
  }

  async function idle(flags = [], manifest = {}) {
    const session = await open(flags, manifest);
    await session.connect();
    await reaches(session, 'idle');
    return session;
  }

  const submitted = (count) => until(`${count} prompts`, () => window.noted('prompt').length >= count);
  const report = (event, payload) => post(`${window.noted('url').at(-1)}/tui/${event}`, payload);

  describe('prompts', () => {
    it('gives one that is too long to paste as a file', async () => {
      const session = await idle();
      const text = 'x'.repeat(200_001);
      session.send({ text });
      await submitted(1);
      assert.equal(readFileSync(/file (\S+)\. /.exec(window.noted('prompt')[0])[1], 'utf8'), text);
    });

    it('ends a turn whose report is too large to read', async () => {
      const session = await idle();
      await report('UserPromptSubmit', { prompt: 'Typed' });
      await reaches(session, 'working');
      assert.equal(await report('Stop', { last_assistant_message: 'x'.repeat(16_000_000) }), 200);
      await reaches(session, 'idle');
      assert.deepEqual(await shown(session), ['user: Typed']);
    });

    it('submits 200 lines 20 times, each whole and once', async () => {
      const session = await idle();
      const prompts = Array.from({ length: 20 }, (_, n) =>
        Array.from({ length: 200 }, (_, line) => `prompt ${n} line ${line} é`).join('\n'),
      );
      for (const text of prompts) session.send({ text });
      await submitted(20);
      await reaches(session, 'idle');
      assert.deepEqual(window.noted('prompt'), prompts);
      assert.deepEqual(
        await shown(session),
        prompts.flatMap((text) => [`user: ${text}`, 'agent: Pong.']),
      );
    });

    it('sends no paste markers when the mode is off, and no line break that would submit a part', async () => {
      const session = await idle(['--no-paste']);
      for (const text of ['one line', 'one\ntwo']) session.send({ text });
      await submitted(2);
      const [, file] = /^one line\rMy prompt is in the file (\S+)\. [\w .]+\r$/.exec(window.noted('input').join(''));
      assert.equal(readFileSync(file, 'utf8'), 'one\ntwo');
    });

    it('keeps a prompt from ending its paste or pressing keys', async () => {
      (await idle()).send({ text: 'a\x1b[201~\rb\x03\x9bc' });
      await submitted(1);
      assert.deepEqual(window.noted('prompt'), ['a[201~\nbc']);
    });

    it('waits out a UI that discards input for 3 s, and then sends once', async () => {
      const session = await open(['--deaf=3000']);
      session.send({ text: 'first' });
      await submitted(1);
      await reaches(session, 'idle');
      assert.equal(window.noted('input').join(''), '\x1b[200~first\x1b[201~\r');
    });

    it('keeps the text if the UI never reports, and pastes it without Enter on request', async () => {
      const session = await open(['--silent']);
      session.send({ text: 'held' });
      await screenShows(session, 'Scripted terminal');
      assert.deepEqual([session.state.status, session.state.queue.length, window.noted('input')], ['unknown', 1, []]);
      assert.match(session.state.banners['terminal-unknown'].title, /has not reported that it is ready/);
      await session.outbox.paste(session.state.queue[0].id);
      await screenShows(session, '> held');
      assert.equal(window.noted('input').join(''), '\x1b[200~held\x1b[201~');
    });

    it('writes nothing into a dialog, and sends after it', async () => {
      const session = await idle();
      session.send({ text: 'ask' });
      await reaches(session, 'waiting');
      session.send({ text: 'next' });
      await assert.rejects(session.outbox.paste(session.state.queue[0].id), /is asking something/);
      await session.answer(session.state.requests[0].id, { kind: 'choice', choiceId: 'reject' });
      await submitted(2);
      assert.deepEqual([window.noted('prompt'), window.noted('ran')], [['ask', 'next'], []]);
    });

    it('withholds Enter when a dialog opens after the paste', async () => {
      const session = await idle();
      const watching = session.link.terminal.attach(
        (data) => void (data.includes('late') && report('PermissionRequest', { message: 'Go?' })),
      );
      session.send({ text: 'late' });
      await until('the queue to empty', () => session.state.queue.length === 0);
      watching.dispose();
      assert.equal(window.noted('input').join(''), '\x1b[200~late\x1b[201~');
      assert.equal((await session.history()).at(-1).output, 'late');
    });

    it('does not add to what the user has half typed', async () => {
      const session = await idle();
      press(session, 'half');
      session.send({ text: 'mine' });
      await reaches(session, 'unknown');
      assert.match(session.state.banners.problem.title, /text that you typed/);
      press(session, '\r');
      await submitted(1);
      assert.deepEqual([window.noted('prompt'), session.state.queue.length], [['half'], 1]);
    });

    it('passes the first prompt at launch, and shows it once', async () => {
      const session = await open([], { terminal: { prompt: { via: 'positional' } } });
      session.send({ text: '--help me' });
      await reaches(session, 'idle');
      await until('the reply', async () => (await shown(session)).length > 1);
      assert.deepEqual(await shown(session), ['user: --help me', 'agent: Pong.']);
      assert.deepEqual([window.noted('prompt'), window.noted('input')], [[' --help me'], []]);
    });

    it('pipes the first prompt, as text, to an agent that reads it there', async () => {
      const reads = 'prompt=$(cat); printf "%s" "$prompt" >piped; echo Read.; read -r key </dev/tty';
      const terminal = { baseArgs: ['-c', reads], prompt: { via: 'stdin' } };
      const session = await open([], { binaries: ['sh'], hooks: undefined, terminal });
      const text = '-n "$(touch x)" %s \\n\n`é`';
      session.send({ text });
      await screenShows(session, 'Read.');
      assert.equal(readFileSync(join(window.folder, 'piped'), 'utf8'), text);
      press(session, '\r');
      await reaches(session, 'stopped');
    });

    it('gives a picture as a file, and a selection as text', async () => {
      const attachments = [
        { kind: 'image', name: 'shot.png', mimeType: 'image/png', data: Buffer.from('png').toString('base64') },
        { kind: 'text', name: 'a.md:1', uri: 'file:///a.md', text: '```x```' },
      ];
      (await idle()).send({ text: 'Look', attachments });
      await submitted(1);
      const [text, picture, selection] = window.noted('prompt')[0].split('\n\n');
      assert.deepEqual(
        [text, readFileSync(picture, 'utf8'), selection],
        ['Look', 'png', 'a.md:1:\n````\n```x```\n````'],
      );
    });
  });

  describe('hooks', () => {
    it('records a turn typed in the terminal, which waits for its snapshot', async () => {
      const session = await idle();
      let snapshotTaken;
      window.sessions.observe({ beforeTurn: () => new Promise((resolve) => (snapshotTaken = resolve)) });
      press(session, 'ask', '\r');
      await until('the snapshot', () => snapshotTaken);
      assert.deepEqual(await shown(session), []);
      snapshotTaken();
      await reaches(session, 'waiting');
      const [{ id, tool }] = session.state.requests;
      assert.deepEqual([tool.command, tool.toolKind], ['touch asked', 'execute']);
      press(session, '\r');
      await reaches(session, 'idle');
      assert.equal(await session.answer(id, { kind: 'choice', choiceId: 'reject' }), false, 'the first answer wins');
      assert.deepEqual(await shown(session), ['user: ask', 'tool: touch asked (completed)', 'agent: Ran.']);
    });

    it('hears only its own token, host and agent', async () => {
      const session = await idle();
      const url = `${window.noted('url')[0]}/tui/UserPromptSubmit`;
      assert.equal(await post(url.replace(/\/\w{48}\//, '/wrong/')), 403);
      assert.equal(await post(url, {}, { origin: 'http://localhost' }), 403);
      assert.equal(await post(url, {}, { host: 'localhost' }), 403);
      assert.equal(await post(url.replace('/tui/', '/other/')), 200);
      assert.equal(session.state.status, 'idle');
    });

    it('listens on a port that VS Code does not offer to forward', async () => {
      await idle();
      const { first, last } = QUIET_PORTS;
      const port = Number(new URL(window.noted('url')[0]).port);
      const { contributes } = JSON.parse(readFileSync(join(extensionRoot, 'package.json'), 'utf8'));
      assert.ok(port >= first && port <= last, String(port));
      assert.equal(
        contributes.configurationDefaults['remote.portsAttributes'][`${first}-${last}`].onAutoForward,
        'ignore',
      );
    });

    it('is not ended by another conversation during its turn', async () => {
      const session = await idle();
      session.send({ text: 'go on' });
      await until('the turn', () => session.state.agentSessionId);
      await report('Stop', { session_id: 'nested' });
      assert.deepEqual([session.state.status, session.state.agentSessionId], ['working', session.id]);
    });

    it('asks before its first install, and starts without hooks on a no', async () => {
      const asked = [];
      const mayInstallHooks = async (_agent, files) => asked.push(files) > 1;
      const manifest = {
        configRoot: { default: '~/.tui' },
        hooks: { ...TUI_HOOKS, launchArgs: undefined, file: 'settings.json' },
      };
      const session = await open([], manifest, { mayInstallHooks });
      const file = join(window.env.HOME, '.tui/settings.json');
      const start = () => session.disconnect().then(() => session.connect());
      await start();
      assert.deepEqual([session.state.status, existsSync(file)], ['unknown', false]);
      await start();
      await start();
      assert.deepEqual([asked, existsSync(file)], [[[file], [file]], true]);
      writeFiles(window.env.HOME, { '.tui/settings.json': '{ broken' });
      await start();
      assert.match(session.state.banners['terminal-status'].detail, /settings\.json as it is: .* at line 1/);
    });
  });

  describe('its process', () => {
    it('resumes the newest conversation by its id, and only once it exists', async () => {
      const session = await idle();
      const restart = () =>
        session
          .disconnect()
          .then(() => session.connect())
          .then(() => reaches(session, 'idle'));
      await restart();
      session.send({ text: 'ping' });
      await until('the reply', async () => (await shown(session)).length > 1);
      await restart();
      await report('SessionStart', { session_id: 'switched', source: 'resume' });
      await report('SessionStart', { session_id: '--flag', source: 'resume' });
      await restart();
      assert.deepEqual(
        window.noted('args').map((args) => args.slice(0, 2).join(' ')),
        [`--session-id ${session.id}`, `--session-id ${session.id}`, `--resume ${session.id}`, '--resume switched'],
      );
    });

    it('offers a new conversation when the old one is gone', async () => {
      const session = await open();
      session.amend({ agentSessionId: 'forgotten' });
      session.start();
      await reaches(session, 'failed');
      const { output, actions } = session.state.banners.problem;
      assert.equal(output, 'No such conversation');
      await session.runAction(actions.at(-1));
      await reaches(session, 'idle');
    });

    it('shows the last of the screen when it crashes mid-turn', async () => {
      const session = await idle();
      session.send({ text: 'exit 3' });
      await reaches(session, 'failed');
      const { title, output } = (await session.history()).at(-1);
      assert.equal(title, 'Scripted TUI ended with exit code 3.');
      assert.match(output, /Something broke$/);
    });

    it('is resized, keeps its screen and colours with no tab, and ends with the session', async () => {
      const session = await idle();
      session.link.terminal.resize(77, 21);
      session.send({ text: 'size' });
      await screenShows(session, '77x21');
      let restored;
      session.link.terminal.attach((data) => void (restored ??= data));
      assert.ok(restored.includes('\x1b[35m77x21') && restored.includes('\x1b[?2004h'));
      const [[pid], [url]] = [window.noted('pid'), window.noted('url')];
      await window.sessions.close(session);
      assert.throws(() => process.kill(pid, 0), /ESRCH/);
      await assert.rejects(post(url), /ECONNREFUSED/);
    });

    it('is held back by a slow tab, and loses nothing', async () => {
      const session = await idle();
      let received = 0;
      const { promise: stalled, resolve: catchUp } = Promise.withResolvers();
      session.link.terminal.attach((data) => ((received += data.length), stalled));
      session.send({ text: 'flood 3' });
      await until('the backlog to fill', () => received > 200_000);
      await sleep(300);
      assert.ok(received < 500_000, `${received} characters reached a stalled tab`);
      catchUp();
      await until('the end', () => received > 3_000_000 && screenOf(session).includes('Flooded.'));
    });
  });
});
