// Goes past the limits of docs/limits.md that no test of their own part does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { iconFile } from '../../src/catalog/icons';
import { listWithGit } from '../../src/editor/context/git-files';
import { inert } from '../../src/editor/history/inert-markdown';
import { readLedger, writeLedger } from '../../src/review/ledger';
import { merge } from '../../src/runtimes/acp/text-merge';
import { parsed } from '../../src/runtimes/cdp/results';
import { Screen } from '../../src/runtimes/pty/screen';
import { unpack } from '../../src/system/archive';
import { canBeColoured } from '../../webview-ui/chat/markdown/use-colours';
import { closeCatalogs, machine, userProvider } from '../support/catalog';
import { acpWindow, reaches } from '../support/acp-window';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';
import { bannerOf, lastItem } from './runtimes/acp/window';
import { closeWindows, steppedWindow } from './sessions/stepped-window';

const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;

describe('past a limit', () => {
  describe('of what an agent sends', () => {
    let w, neighbour, session, turn;

    before(async () => {
      w = await acpWindow();
      neighbour = await w.chat();
    });
    after(() => w.close());

    beforeEach(async () => {
      session = await w.chat();
      turn = await w.turn(session);
    });

    afterEach('the turn goes on and is stored, and so does another session of the same agent', async () => {
      for (const [each, running] of [
        [session, turn],
        [neighbour, await w.turn(neighbour)],
      ]) {
        running.say('Still here.');
        running.end();
        await reaches(each, 'idle');
        await each.journal.save();
        assert.deepEqual([(await lastItem(each)).text, each.journal.isBehind], ['Still here.', false]);
      }
      assert.deepEqual(neighbour.state.banners, {});
    });

    const toolItem = () => until('the call', () => session.journal.tool('t'));
    const option = (choices) => ({
      id: 'model',
      type: 'select',
      currentValue: '0',
      options: many(choices, (n) => ({ value: `${n}` })),
    });
    const lists = {
      commands: (count) => ({
        sessionUpdate: 'available_commands_update',
        availableCommands: many(count, (n) => ({ name: `c${n}` })),
      }),
      options: (count) => ({ sessionUpdate: 'config_option_update', configOptions: [option(count)] }),
      plans: (count) => ({ sessionUpdate: 'plan', entries: many(count, (n) => ({ content: `Step ${n}` })) }),
    };
    for (const [field, update] of Object.entries(lists)) {
      it(`keeps the earlier ${field}, and says so`, async () => {
        turn.update(update(9000));
        const earlier = await until(field, () => session.state[field].length && session.state[field]);
        turn.update(update(10_001));
        assert.equal(
          (await bannerOf(session, 'too-large')).title,
          `Scripted reported more ${field} than Muster can show.`,
        );
        assert.equal(session.state[field], earlier);
      });
    }

    it('keeps the newest 20 plans and notices', async () => {
      for (let n = 1; n <= 100; n++) {
        turn.update({ sessionUpdate: 'plan_update', plan: { type: 'markdown', planId: `${n}`, content: 'Plan' } });
        turn.update({ sessionUpdate: 'notice', title: `${n}` });
      }
      await bannerOf(session, 'notice:100');
      const { plans, banners } = session.state;
      const newest = many(20, (n) => `${n + 81}`);
      assert.deepEqual([plans.map(({ id }) => id), Object.values(banners).map(({ title }) => title)], [newest, newest]);
    });

    it('refuses one huge entry, and shortens a title', async () => {
      turn.update({ sessionUpdate: 'session_info_update', title: 'x'.repeat(5e6) });
      turn.update({ sessionUpdate: 'plan', entries: [{ content: 'x'.repeat(5e6) }] });
      await bannerOf(session, 'too-large');
      assert.deepEqual([session.state.plans, session.state.agentTitle], [[], `${'x'.repeat(499)}…`]);
    });

    it('refuses the request after 500 open ones, which can still be answered', async () => {
      const answers = many(500, (n) => turn.ask(`t${n}`));
      await assert.rejects(turn.ask('one more'), { message: /500 requests are waiting/ });
      assert.match((await bannerOf(session, 'requests')).title, /more than 500 questions/);
      await until('the cards', () => session.state.requests.length === 500);
      for (const { id } of session.state.requests) await session.answer(id, { kind: 'choice', choiceId: 'reject' });
      assert.deepEqual(new Set(await Promise.all(answers)), new Set(['reject']));
    });

    it('logs only the start of endless stderr and junk', async () => {
      turn.peer.stderr('noise\n'.repeat(50_000));
      turn.peer.write('junk\n'.repeat(50_000));
      const count = (pattern) => w.logged.filter((line) => pattern.test(line)).length;
      await until('both to be cut', () => count(/The rest of those are left out/) >= 2);
      assert.ok(count(/noise|junk/) < 10_000);
    });

    it('says that a line was dropped', async () => {
      turn.say('x'.repeat(65 * 2 ** 20));
      await until('the notice', async () => /more than 67,108,864 characters/.test((await lastItem(session)).title));
    });

    it('shows the top of an input that is nested 100,000 deep', async () => {
      const update = {
        sessionUpdate: 'tool_call',
        toolCallId: 't',
        rawInput: { top: 1, deep: 'DEEP' },
        rawOutput: 'DEEP',
      };
      const message = { jsonrpc: '2.0', method: 'session/update', params: { sessionId: turn.sessionId, update } };
      turn.peer.write(`${JSON.stringify(message).replaceAll('"DEEP"', nested(100_000))}\n`);
      const { input, content } = await toolItem();
      assert.equal(input.replace(/\s/g, ''), `{"top":1,"deep":${nested(39).replace('[]', '["…"]')}}`);
      assert.match(content[0].text, /"…"/);
    });

    it('keeps the ends of a call’s title, input and text, and names a diff that is too large', async () => {
      const text = `first${'x'.repeat(100_000)}last`;
      const diff = { type: 'diff', path: '/a.txt', oldText: 'a'.repeat(2e6), newText: 'b'.repeat(2e6 + 1) };
      turn.tool('t', {
        title: text,
        rawInput: text,
        content: [{ type: 'content', content: { type: 'text', text } }, diff],
      });
      const { title, input, content } = await toolItem();
      for (const kept of [title, input, content[0].text])
        assert.match(kept, /^"?firstx+\n… 360\d\d characters cut …\nx+last"?$/);
      assert.equal(content[1].text, 'The change to /a.txt is too large to show.');
    });

    it('gives the agent the last 4 MB of a command’s output', async () => {
      const args = ['-e', 'process.stdout.write("x".repeat(5e6) + "end")'];
      const terminal = await turn.request('terminal/create', { command: process.execPath, args, outputByteLimit: 1e9 });
      turn.tool('t', { content: [{ type: 'terminal', ...terminal }] });
      await turn.request('terminal/wait_for_exit', terminal);
      const { output, truncated } = await turn.request('terminal/output', terminal);
      assert.deepEqual([output.length, output.slice(-4), truncated], [4 * 2 ** 20, 'xend', true]);
    });
  });

  describe('of the queue', () => {
    afterEach(closeWindows);

    it('refuses one more prompt, by count and by size, and keeps the others', async () => {
      const { working } = steppedWindow();
      const [byCount, bySize] = [await working(), await working()];
      const large = 'x'.repeat(21e6);
      for (const [session, count, text] of [
        [byCount, 1000, 'Next'],
        [bySize, 4, large],
      ]) {
        const queue = many(count - 1, (n) => ({ id: `${n}`, text }));
        session.amend({ queue });
        session.send({ text });
        assert.throws(() => session.send({ text }), /The queue is full\. It may hold 1,000 prompts or 100,000,000/);
        assert.equal(session.state.queue.length, count);
        session.amend({ queue: [] });
      }
    });
  });

  describe('of a provider', () => {
    afterEach(closeCatalogs);

    it('names the manifest and the cause, and loads the others', async () => {
      const at = (name) => `.muster/providers/${name}/provider.json`;
      const whole = (type) => Object.values(userProvider(type))[0];
      const files = {
        ...userProvider('giant', { description: 'x'.repeat(2e6) }),
        [at('deep')]: JSON.stringify(whole('deep')).replace('{', `{"x":${nested(100_000)},`),
        [at('legacy')]: Buffer.from(JSON.stringify({ ...whole('legacy'), name: 'Café' }), 'latin1'),
        [at('wide')]: Buffer.from(`\uFEFF${JSON.stringify(whole('wide'))}`, 'utf16le'),
        [at('folder').replace('.json', '.json/a')]: '',
        [at('1/2/3/4/five')]: whole('five'),
        [at('1/2/3/4/5/six')]: whole('six'),
      };
      const { catalog } = machine({ files });
      const reasons = (await catalog.problems()).map(({ file, reason }) => `${file.split(/[\\/]/).at(-2)}: ${reason}`);
      assert.deepEqual(reasons.sort(), [
        'deep: it is nested more than 100 levels deep',
        'folder: it is not a file',
        'giant: it is larger than 2 MB',
        'legacy: The encoded data was not valid for encoding utf-8',
        'wide: The encoded data was not valid for encoding utf-8',
      ]);
      assert.deepEqual([Boolean(await catalog.find('five')), await catalog.find('six')], [true, undefined]);
    });

    it('uses no icon that is too large', async () => {
      const folder = tempFolder({ 'fits.svg': ' '.repeat(65_536), 'large.svg': ' '.repeat(65_537) });
      const lengthOf = async (icon) => (await iconFile({ folder, manifest: { icon } })).length;
      assert.deepEqual([await lengthOf('fits.svg'), await lengthOf('large.svg')], [65_536, 0]);
    });

    it('refuses an archive with too many entries', async () => {
      const header = new Header({ path: 'top', type: 'Directory', size: 0, mode: 0o755 });
      header.encode();
      const thousand = Buffer.concat(Array(1000).fill(header.block));
      const folder = tempFolder({ archive: gzipSync(Buffer.concat(Array(201).fill(thousand)), { level: 1 }) });
      const unpacked = unpack(join(folder, 'archive'), 'tar', join(folder, 'out'), { maxBytes: 1, strip: 2 });
      await assert.rejects(unpacked, /more than 200000 entries/);
    });
  });

  it('of a merge, gives no result, so that the user is asked', () => {
    const merged = (lines) => {
      const base = many(lines, (n) => `${n}\n`).join('');
      return merge(base, `mine\n${base}`, `${base}theirs\n`)?.match(/mine|theirs/g);
    };
    assert.deepEqual([merged(19_999), merged(20_000)], [['mine', 'theirs'], undefined]);
  });

  it('of the files that @ searches, offers the first 200,000', async () => {
    const cwd = tempFolder();
    const git = (args, input = '') => execFileSync('git', args, { cwd, input, encoding: 'utf8' }).trim();
    git(['init', '--quiet']);
    const blob = git(['hash-object', '-w', '--stdin']);
    const paths = many(200_010, (n) => `src/${String(n).padStart(6, '0')}.ts`);
    git(['update-index', '--index-info'], paths.map((path) => `100644 ${blob}\t${path}\n`).join(''));
    // As in a sparse checkout, where a file is listed though it is not on disk.
    git(['update-index', '--skip-worktree', '--stdin'], paths.join('\n'));
    const listed = await listWithGit(cwd);
    assert.deepEqual([listed.length, listed.at(-1)], [200_000, 'src/199999.ts']);
  });

  it('of a session’s snapshots, keeps the newest', async () => {
    const file = join(tempFolder(), 'ledger.json');
    const entries = (count) => many(count, (index) => ({ index, at: Date.now() }));
    await writeLedger(file, { turns: entries(205), undos: entries(105), pending: [] });
    const { turns, undos, prunedThrough } = await readLedger(file);
    assert.deepEqual([turns.length, prunedThrough, undos.length, undos[0].index], [200, 4, 100, 5]);
  });

  it('of a script’s result, says so, whether it is text or a value', () => {
    const text = 'x'.repeat(16_000_001);
    for (const result of [text, { text }]) assert.throws(() => parsed(result), /more than 16,000,000 characters/);
  });

  it('of a terminal’s scrollback, keeps the newest lines', async () => {
    const screen = new Screen({ write() {}, pause() {}, resume() {} }, { columns: 20, rows: 10 }, () => {});
    screen.write(many(3000, (n) => n + 1).join('\r\n'));
    await screen.parsed();
    assert.equal(screen.lastLines(Infinity), many(2010, (n) => n + 991).join('\n'));
    screen.dispose();
  });

  it('of colouring, leaves long code and data plain', () => {
    const codes = ['a = 1\n'.repeat(3000), 'a = 1\n'.repeat(4000), `a = ${'f'.repeat(2000)}`];
    assert.deepEqual(codes.map(canBeColoured), [true, false, false]);
  });

  it('of an export’s Markdown, gives all of it as code', () => {
    for (const text of [`${'> '.repeat(20_000)}a`, many(501, (n) => `a <b${n}>`).join('\n')]) {
      assert.equal(inert(text), `\`\`\`markdown\n${text}\n\`\`\``);
    }
  });
});
