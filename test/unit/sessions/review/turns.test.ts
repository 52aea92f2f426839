import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { briefOf } from '../../../../src/sessions/review/brief';
import { commentsPrompt } from '../../../../src/sessions/review/comments-prompt';
import { tempFolder, writeFiles } from '../../../support/temp';
import { until } from '../../../support/until';
import { everything } from '../../review/project';
import { closeWindows, END, say, steppedWindow } from '../stepped-window';
import { withReview } from './reviewed-window';

const FORKS = { forksAtCursor: true, fork: async (cursor) => `fork ${cursor}` };
const editing = (path, call = {}) => ({
  type: 'tool',
  id: `edit ${path}`,
  call: { toolKind: 'edit', status: 'completed', locations: [{ path }], ...call },
});
const summary = ({ files }) =>
  files.map(({ path, change, reported }) => `${path} ${change}${reported ? ' reported' : ''}`);

const opened = [];
function open(files = {}, options = {}) {
  const window = steppedWindow({ folder: tempFolder(files), ...options });
  const review = withReview(window.sessions, window.home);
  opened.push(review);
  /** One whole turn, in a new session unless one is given. */
  async function turn(written, session = undefined, ...events) {
    if (session) {
      const count = window.agent.prompts.length + 1;
      session.send({ text: `prompt ${count}` });
      await window.prompted(count);
    } else session = await window.working('prompt 1');
    writeFiles(window.folder, written);
    window.emit(...events, END);
    await review.changesOf(session);
    return session;
  }
  return { ...window, ...review, turn };
}

describe("a session's turns under review", () => {
  afterEach(async () => {
    await closeWindows();
    assert.deepEqual(
      opened.splice(0).flatMap(({ errors }) => errors),
      [],
    );
  });

  it('lists an edit, a new file and a deleted one that no fs call announced, and Undo restores the bytes', async () => {
    const w = open({ 'a.txt': 'a\r\n', 'gone.bin': new Uint8Array([0, 200]) });
    const start = everything(w.folder);
    const session = await w.working();
    writeFiles(w.folder, { 'a.txt': 'A\r\n', 'new.txt': 'n' });
    rmSync(join(w.folder, 'gone.bin'));
    w.emit(editing(join(w.folder, 'a.txt')), END);
    assert.deepEqual((await w.changesOf(session)).map(summary), [
      ['a.txt modified reported', 'gone.bin deleted', 'new.txt added'],
    ]);
    await w.undo(session);
    assert.deepEqual(everything(w.folder), start);
    await w.turn({}, session);
    assert.equal((await session.history(2))[0].title, 'Undid the turn.');
    assert.match(
      w.agent.prompts[1].preamble,
      /undone your work from their message "go" on.*a\.txt, gone\.bin, new\.txt/,
    );
  });

  it('rewinds two turns and redoes them after a restart: files and transcript are as before', async () => {
    const w = open({ 'a.txt': '0\n' }, { link: FORKS });
    const session = await w.turn({ 'a.txt': '1\n' }, undefined, say('one'));
    await w.turn({ 'a.txt': '2\n', 'b.txt': '2\n' }, session, say('two'));
    const [files, transcript] = [everything(w.folder), await session.history()];
    await w.undo(session, 0);
    assert.deepEqual([Object.values(everything(w.folder)), await session.history()], [['644 0\n'], []]);
    assert.equal(session.state.agentSessionId, 'fork before prompt 1');

    await w.sessions.dispose();
    const next = open({}, { home: w.home, folder: w.folder, link: FORKS });
    const again = await next.sessions.open(session.id);
    await next.redo(again);
    assert.deepEqual([everything(w.folder), await again.history()], [files, JSON.parse(JSON.stringify(transcript))]);
    assert.deepEqual([again.state.agentSessionId, again.state.preamble], ['first', undefined]);
  });

  it('says that a fork has no snapshots of the turns that it inherits', async () => {
    const w = open({}, { link: FORKS });
    const session = await w.turn({ 'a.txt': 'one' });
    const fork = await w.sessions.fork(session);
    const previews = [session, fork].map(async (each) => (await (await w.reviews.of(each)).preview(0)).pruned);
    assert.deepEqual(await Promise.all(previews), [false, true]);
  });

  it('goes back one turn with each Undo Last Turn, and not while one runs', async () => {
    const w = open({ 'a.txt': '0\n' });
    const session = await w.turn({ 'a.txt': '1\n' });
    await w.turn({}, session);
    await w.turn({ 'a.txt': '3\n' }, session);
    const seen = [];
    for (let step = 0; step < 3; step++) seen.push((await w.undo(session)).changed.length);
    assert.deepEqual([seen, await (await w.reviews.of(session)).lastTurn()], [[1, 0, 1], undefined]);
    for (let step = 0; step < 3; step++) await w.redo(session);
    assert.deepEqual([everything(w.folder), session.state.preamble], [{ 'a.txt': '644 3\n' }, undefined]);
    session.send({ text: 'more' });
    await w.prompted(4);
    await assert.rejects(w.undo(session), /still working/);
  });

  it('blames nothing from before Enter on the turn, and loses nothing when a hook asks for a snapshot again', async () => {
    const w = open({ mine: '0' });
    const session = await w.sessions.create({ providerId: 'agent', cwd: w.folder });
    session.saveDraft({ text: 'g' });
    await until('a snapshot while the user types', () => existsSync(join(w.home, 'snapshots')));
    await w.changesOf(session);
    writeFiles(w.folder, { mine: '1' });
    session.send({ text: 'go' });
    await w.prompted(1);
    writeFiles(w.folder, { early: '1' });
    await w.agent.contexts[0].beforeTurn();
    w.emit(END);
    await w.turn({}, session);
    assert.deepEqual((await w.changesOf(session)).map(summary), [['early added']]);
  });

  it('records a turn that never said that it ended, and an edit that is reported after the end', async () => {
    const w = open();
    const session = await w.working();
    writeFiles(w.folder, { first: '1' });
    await w.agent.contexts[0].beforeTurn();
    w.emit({ type: 'prompt', prompt: { text: 'again' } }, END);
    await w.changesOf(session);
    writeFiles(w.folder, { late: '1', mine: '1' });
    w.emit(editing('late'));
    await until('the late edit', async () => (await w.changesOf(session)).length === 2);
    assert.deepEqual((await w.changesOf(session)).map(summary), [['first added'], ['late added reported']]);
    assert.deepEqual((await w.undo(session)).changed, ['late']);
  });

  it('says which reported files it cannot undo, and which it leaves out', async () => {
    const w = open({ '.gitignore': '.env\n' });
    const other = await w.working('other');
    const session = await w.working();
    other.emit(editing('theirs'));
    writeFiles(w.folder, { '.env': 'x', theirs: 'x', ours: 'x' });
    w.emit(editing('.env'), editing('../elsewhere'), editing('ours', { status: 'failed' }), END);
    await until('the list', async () => (await w.changesOf(session)).length);
    const [changes] = await w.changesOf(session);
    assert.deepEqual(summary(changes), ['ours added', 'theirs added']);
    assert.match(
      changes.note,
      /leaves out theirs .*another session.*\.env \(ignored\), \S+elsewhere \(outside the folder\)/,
    );
  });

  it('leaves out a turn that a crash cut short', async () => {
    const w = open({ 'a.txt': '0' });
    const session = await w.working();
    await w.changesOf(session);
    await (await w.reviews.of(session)).turns.release();
    const next = open({}, { home: w.home, folder: w.folder });
    writeFiles(w.folder, { 'a.txt': '1' });
    const { files } = await (await next.reviews.of(session)).preview(0);
    assert.deepEqual(
      files.map(({ path, doubt }) => [path, doubt]),
      [['a.txt', 'unwatched']],
    );
  });

  it('gives a session with no turn events checkpoints', async () => {
    const w = open({ 'a.txt': '0\n' });
    const session = await w.sessions.create({ providerId: 'agent', cwd: w.folder });
    await session.connect();
    w.emit({ type: 'status', status: 'unknown' });
    await w.changesOf(session);
    const { turns } = await w.reviews.of(session);
    writeFiles(w.folder, { 'a.txt': '1\n' });
    await turns.checkpoint();
    writeFiles(w.folder, { 'b.txt': '2\n' });
    assert.deepEqual((await w.undo(session)).changed, ['b.txt']);
    assert.deepEqual((await w.undo(session)).changed, ['a.txt']);
    assert.deepEqual(everything(w.folder), { 'a.txt': '644 0\n' });
  });

  it("removes a deleted session's snapshots, also during a turn", async () => {
    const w = open({ 'a.txt': '0' });
    const session = await w.working();
    writeFiles(w.folder, { 'a.txt': '1' });
    await w.sessions.delete(session.id);
    assert.deepEqual(readdirSync(join(w.home, 'snapshots')), []);
  });

  it('still chats where it can take no snapshot, and says that review is off', async () => {
    const w = open({}, { folder: process.env.HOME });
    const session = await w.turn({});
    assert.deepEqual(
      [w.sent(), session.state.banners.review.title],
      [['prompt 1'], 'Review and undo are off in this folder.'],
    );
  });

  it('names git when it is missing', () => {
    const script = `require('./src/system/git').git(['version']).catch((error) => console.log(error.message))`;
    const env = { HOME: tempFolder(), PATH: tempFolder(), SHELL: '/nonexistent' };
    const { stdout } = spawnSync(process.execPath, ['--require', 'tsx/cjs', '-e', script], { env, encoding: 'utf8' });
    assert.equal(stdout, 'git is not installed, or is not on PATH.\n');
  });

  it('briefs the next agent within a bound, and offers that when the quota is spent', async () => {
    const w = open();
    const session = await w.turn({ 'made.ts': '1' }, undefined, say('First answer.'));
    for (let round = 0; round < 6; round++) await w.turn({}, session, say(`${'😀 words '.repeat(5000)}End ${round}.`));
    const plans = [
      {
        id: 'p',
        entries: [
          { text: 'Read', status: 'completed' },
          { text: 'Write', status: 'in_progress' },
        ],
      },
    ];
    w.emit({ type: 'report', report: { plans, quota: [{ label: '5 hours', usedPercent: 100 }] } });
    const brief = await briefOf(await w.reviews.of(session));
    assert.match(
      brief,
      /## Goal\n\nprompt 1\n\n## Plan\n\n- \[x] Read\n- \[ ] Write \(begun\)\n\n## Files changed so far\n\n- made\.ts \(added\)/,
    );
    assert.match(brief, /\*\*User:\*\* prompt 7\n\n\*\*Agent:\*\* 😀[^]*End 5\./);
    assert.ok(brief.length <= 16_000 && brief.isWellFormed());
    assert.equal(session.state.banners['quota-spent'].actions[0].name, 'hand-off');
    w.emit({ type: 'report', report: { quota: [{ label: '5 hours', usedPercent: 3 }] } });
    assert.equal(session.state.banners['quota-spent'], undefined);
  });

  it('puts comments into one prompt, in the order of their lines', () => {
    const comments = [
      { path: 'b.ts', line: 0, lastLine: 0, quote: 'x', text: 'Why?' },
      { path: 'a.ts', line: 4, lastLine: 5, quote: 'one\r\ntwo', text: 'Rename these.\n' },
    ];
    assert.match(commentsPrompt(comments), /\n\na\.ts:5-6\n> one\n> two\n\nRename these\.\n\nb\.ts:1\n> x\n\nWhy\?$/);
  });
});
