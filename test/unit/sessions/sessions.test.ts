import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { titleOf } from '../../../src/core/state';
import { tempFolder } from '../../support/temp';
import { until } from '../../support/until';
import { closeWindows, END, say, steppedWindow, textsOf } from './stepped-window';

describe("a window's sessions", () => {
  afterEach(closeWindows);

  it('are numbered until they have titles', async () => {
    const { sessions, folder } = steppedWindow();
    const create = () => sessions.create({ providerId: 'agent', cwd: folder });
    const [first, second] = await Promise.all([create(), create()]);
    const titles = () => [first, second].map(({ state }) => titleOf(state));
    assert.deepEqual(titles().sort(), ['Agent #1', 'Agent #2']);
    first.send({ text: 'Fix\nthe bug' });
    await sessions.rename(second.id, ' Mine ');
    await until('the first prompt', () => first.state.inTurn);
    assert.deepEqual(titles(), ['Fix the bug', 'Mine']);
  });

  it('come back after a restart with the cut turn marked, the draft, and the queue paused, starting no agent', async () => {
    const before = steppedWindow();
    const session = await before.working();
    before.emit(say('half'));
    session.send({ text: 'queued' });
    session.saveDraft({ text: 'draft' });
    await before.sessions.dispose();

    const after = steppedWindow({ home: before.home, folder: before.folder });
    await after.sessions.restore();
    const [back] = after.sessions.list();
    assert.deepEqual(await textsOf(back), ['go', 'half', 'This turn was interrupted.']);
    const { draft, queue, queuePaused, status } = back.state;
    assert.deepEqual(
      [draft, queue[0].text, queuePaused, status, after.agent.contexts],
      [{ text: 'draft' }, 'queued', true, 'idle', []],
    );
  });

  it('are listed once through a symlink with a trailing slash, and keep their own cwd', async () => {
    const before = steppedWindow();
    await before.working();
    await before.sessions.dispose();
    const link = join(tempFolder(), 'link');
    symlinkSync(before.folder, link, 'junction');

    const after = steppedWindow({ home: before.home, folders: () => [`${link}/`, before.folder] });
    await after.sessions.restore();
    assert.equal(after.sessions.list().length, 1);
    await after.sessions.list()[0].connect();
    assert.equal(after.agent.contexts[0].cwd, before.folder);
  });

  it('stay in the history when closed, unless nothing happened in them', async () => {
    const { sessions, working, folder, store } = steppedWindow();
    const used = await working();
    const unused = await sessions.create({ providerId: 'agent', cwd: folder });
    await Promise.all([sessions.close(used), sessions.close(unused)]);
    await sessions.pin(used.id, true);
    assert.deepEqual(
      (await store.list({})).map(({ id, open, pinned }) => [id, open, pinned]),
      [[used.id, false, true]],
    );
    assert.deepEqual(sessions.list(), []);
    assert.throws(() => used.send({ text: 'late' }), /closed/);
  });

  it('are deleted from the store, saying that the agent keeps its copy', async () => {
    const { sessions, working, store } = steppedWindow();
    const deleted = [];
    sessions.observe({ deleted: (id) => void deleted.push(id) });
    const session = await working();
    assert.equal(await sessions.delete(session.id), false);
    assert.deepEqual([await store.list({}), deleted], [[], [session.id]]);
  });

  it('are read live from another window, and taken over with nothing lost', async () => {
    const owner = steppedWindow();
    const original = await owner.working();
    await original.journal.save();
    const other = steppedWindow({ home: owner.home, folder: owner.folder });
    await other.sessions.restore();
    const [mirror] = other.sessions.list();
    assert.throws(() => mirror.send({ text: 'mine' }), /another window/);
    owner.emit(say('live'));
    await until('the live text', async () => (await textsOf(mirror)).includes('live'));

    owner.emit(say(' and last'));
    await other.sessions.takeOver(mirror);
    assert.deepEqual(await textsOf(mirror), ['go', 'live and last', 'This turn was interrupted.']);
    assert.deepEqual([original.state.foreign, owner.agent.closes], [true, 1]);
    mirror.send({ text: 'mine' });
    await until('the first window to follow', async () => (await textsOf(original)).includes('mine'));
  });

  it('fork at a prompt, which becomes the draft', async () => {
    const { sessions, working, emit, prompted } = steppedWindow({
      link: { forksAtCursor: true, fork: async (cursor) => cursor },
    });
    const session = await working('one');
    emit(say('1'), END);
    session.send({ text: 'two' });
    await prompted(2);
    const fork = await sessions.fork(session, 2);
    assert.deepEqual(
      [await textsOf(fork), fork.state.draft.text, fork.state.agentSessionId],
      [['one', '1'], 'two', 'before two'],
    );
  });
});
