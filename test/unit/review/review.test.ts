import assert from 'node:assert/strict';
import { existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { USER } from '../../../src/review/claims';
import { tempFolder } from '../../support/temp';
import { commitAll, everything, git, numbered, project } from './project';

const doubts = (files) => Object.fromEntries(files.map(({ path, doubt }) => [path, doubt]));

/** An editor that holds unsaved text, by file name. */
const editorWith = (texts) => ({
  unsaved: async (file) => {
    const text = texts[file.split('/').at(-1)];
    return text === undefined ? undefined : Buffer.from(text);
  },
  replace: async (file, _expected, next) => Boolean((texts[file.split('/').at(-1)] = String(next))),
});

describe('undoing turns', () => {
  it("rewinds two turns and redoes them, and touches neither another file nor git's own state", async () => {
    const p = project({ 'a.txt': numbered(9), 'b.txt': 'b\n', 'untouched.txt': 'u\n' });
    commitAll(p.folder);
    p.write({ 'b.txt': 'stashed\n' });
    git(p.folder, 'stash');
    const [start, { mtimeMs }] = [everything(p.folder), statSync(join(p.folder, 'untouched.txt'))];
    await p.turn({ 'a.txt': numbered(9, { 2: 'two' }), 'made/c.txt': 'c\n' });
    await p.turn({ 'a.txt': numbered(9, { 2: 'TWO', 8: 'eight' }), 'b.txt': null });
    const end = everything(p.folder);

    assert.deepEqual(await p.rewind(0), { changed: ['a.txt', 'b.txt', 'made/c.txt'], conflicts: [] });
    assert.deepEqual(everything(p.folder), start);
    assert.equal(existsSync(join(p.folder, 'made')), false);
    assert.deepEqual(await p.pending(), []);
    await p.review.redo();
    assert.deepEqual(everything(p.folder), end);
    assert.deepEqual(await p.pending(), ['a.txt', 'b.txt', 'made/c.txt']);
    assert.equal(statSync(join(p.folder, 'untouched.txt')).mtimeMs, mtimeMs);
    await assert.rejects(p.review.redo(), /nothing to redo/);
  });

  it('keeps what the user wrote between and after the turns', async () => {
    const p = project({ 'a.txt': numbered(9) });
    await p.turn({ 'a.txt': numbered(9, { 2: 'agent' }) });
    p.write({ 'a.txt': numbered(9, { 2: 'agent', 3: 'between' }) });
    await p.turn({ 'a.txt': numbered(9, { 2: 'agent', 3: 'between', 6: 'agent' }) });
    p.write({ 'a.txt': numbered(9, { 2: 'agent', 3: 'between', 6: 'agent', 9: 'after' }) });
    assert.deepEqual(
      (await p.hunks('a.txt')).map(({ line }) => line),
      [1, 5],
    );
    await p.rewind(0);
    assert.equal(p.read('a.txt'), numbered(9, { 3: 'between', 9: 'after' }));
  });

  it('leaves alone a new, deleted or binary file that has been changed since', async () => {
    const p = project({ deleted: 'old\n', binary: '\0old', edited: 'old\n' });
    await p.turn({ made: 'agent\n', deleted: null, binary: '\0agent', edited: 'agent\n' });
    p.write({ made: 'agent\nuser\n', deleted: 'user\n', binary: '\0user', edited: null });
    const now = everything(p.folder);
    assert.ok((await p.review.preview(0)).files.every(({ conflicts }) => conflicts));
    const { changed, conflicts } = await p.rewind();
    assert.deepEqual([changed, conflicts.filter(({ reason }) => reason).length], [[], 4]);
    assert.deepEqual(everything(p.folder), now);
  });

  it('undoes in unsaved text as well as on disk, and deletes no file that has some', async () => {
    const texts = { 'a.txt': numbered(5, { 1: 'agent', 5: 'typed' }), made: 'agent\ntyped\n' };
    const p = project({ 'a.txt': numbered(5) }, { buffers: editorWith(texts) });
    await p.turn({ 'a.txt': numbered(5, { 1: 'agent' }), made: 'agent\n' });
    assert.deepEqual((await p.rewind()).conflicts, [
      { path: 'made', reason: 'it has unsaved text', wanted: undefined },
    ]);
    assert.deepEqual(
      [texts['a.txt'], p.read('a.txt'), p.read('made')],
      [numbered(5, { 5: 'typed' }), numbered(5), 'agent\n'],
    );
    await p.review.redo();
    assert.deepEqual(
      [texts['a.txt'], p.read('a.txt')],
      [numbered(5, { 1: 'agent', 5: 'typed' }), numbered(5, { 1: 'agent' })],
    );
  });

  it('redoes on disk a change that the unsaved text never had', async () => {
    const texts = { 'a.txt': 'old\n' };
    const p = project(texts, { buffers: editorWith(texts) });
    await p.turn({ 'a.txt': 'agent\n' });
    await p.rewind();
    await p.review.redo();
    assert.deepEqual([texts['a.txt'], p.read('a.txt')], ['old\n', 'agent\n']);
  });

  it('writes nothing through a folder that has become a link', async () => {
    const [p, elsewhere] = [project({ 'dir/a.txt': 'old\n' }), tempFolder({ 'new.txt': 'new\n' })];
    await p.turn({ 'dir/a.txt': null, 'dir/new.txt': 'new\n' });
    p.write({ dir: null });
    symlinkSync(elsewhere, join(p.folder, 'dir'));
    assert.deepEqual((await p.rewind()).conflicts, [{ path: 'dir/a.txt', reason: 'its folder has become a link' }]);
    assert.deepEqual(readdirSync(elsewhere), ['new.txt']);
  });

  it("keeps for Redo another program's file that it could not write back, until it can", async () => {
    const p = project({ 'a.txt': 'old\n' });
    await p.turn({ 'a.txt': 'agent\n', 'notes/mine.txt': 'only copy\n' }, ['a.txt']);
    await p.rewind();
    symlinkSync(tempFolder(), join(p.folder, 'notes'));
    const first = await p.review.redo();
    assert.deepEqual([first.changed, first.conflicts.map(({ path }) => path)], [['a.txt'], ['notes/mine.txt']]);
    p.write({ notes: null });
    assert.deepEqual((await p.review.redo()).changed, ['notes/mine.txt']);
    assert.deepEqual([p.read('notes/mine.txt'), await p.pending()], ['only copy\n', ['a.txt', 'notes/mine.txt']]);
    await assert.rejects(p.review.redo(), /nothing to redo/);
  });

  it("leaves out what the user saved and what another window's session reported, unless picked", async () => {
    const p = project({ agent: '1', saved: '1', other: '1', 'moved/a': '1' });
    const otherWindow = project({}, { folder: p.folder, root: p.root });
    await p.claims.add(join(p.folder, 'agent'), USER);
    await new Promise((resolve) => setTimeout(resolve, 2));
    const files = await p.turn(async () => {
      p.write({ agent: '2', saved: '2', other: '2', moved: null });
      await p.claims.add(join(p.folder, 'agent'), 's1');
      await p.claims.add(join(p.folder, 'saved'), USER);
      await p.claims.add(join(p.folder, 'moved'), USER);
      await otherWindow.claims.add(join(p.folder, 'other'), 's2');
    });
    assert.deepEqual(doubts(files), { agent: undefined, saved: 'saved', other: 'session', 'moved/a': 'saved' });
    assert.deepEqual((await p.rewind()).changed, ['agent']);
    await p.review.redo();
    assert.deepEqual((await p.review.undoTurns(0, ['saved'], 'picked')).changed, ['saved']);
  });

  it('leaves out all of a turn in which HEAD moved, and for a nested repository only its files', async () => {
    const p = project({ a: '1', 'nested/b': '1' });
    const nested = commitAll(join(p.folder, 'nested'));
    commitAll(p.folder);
    const committing = (folder, text) => () => (p.write({ a: text, 'nested/b': text }), commitAll(folder));
    assert.deepEqual(doubts(await p.turn(committing(nested, '2'))), { a: undefined, 'nested/b': 'head' });
    assert.deepEqual(doubts(await p.turn(committing(p.folder, '3'))), { a: 'head', 'nested/b': 'head' });
  });
});

describe('reviewing hunks', () => {
  async function reloadedAfter(userEdit) {
    const p = project({ 'a.txt': numbered(50) });
    await p.turn({ 'a.txt': numbered(50, { 2: 'agent' }) });
    p.write({ 'a.txt': numbered(50, { 2: 'agent', ...userEdit }) });
    const reloaded = project({}, { folder: p.folder, root: p.root });
    const [hunk] = await reloaded.hunks('a.txt');
    return { ...reloaded, outcome: await reloaded.review.undoHunk(hunk.ref) };
  }

  it("undoes a hunk at line 2 after a reload, and the user's line 40 stays", async () => {
    const p = await reloadedAfter({ 40: 'user' });
    assert.deepEqual([p.read('a.txt'), p.outcome.conflicts, await p.pending()], [numbered(50, { 40: 'user' }), [], []]);
  });

  it('shows an overlap as a conflict, which Redo takes back', async () => {
    const p = await reloadedAfter({ 2: 'user' });
    assert.equal(p.read('a.txt'), numbered(50, { 2: '<<<<<<< Yours\nuser\n=======\n2\n>>>>>>> Before the agent' }));
    assert.deepEqual(p.outcome.conflicts, [{ path: 'a.txt' }]);
    await p.review.redo();
    assert.equal(p.read('a.txt'), numbered(50, { 2: 'user' }));
  });

  it('keeps one hunk and undoes another, follows them through edits, and refuses the button of one that is gone', async () => {
    const p = project({ 'a.txt': numbered(9) });
    await p.turn({ 'a.txt': numbered(9, { 2: 'keep', 5: 'undo', 8: 'open' }) });
    p.write({ 'a.txt': `top\n${p.read('a.txt')}` });
    const hunks = await p.hunks('a.txt');
    assert.deepEqual(
      hunks.map(({ line, end }) => [line, end]),
      [
        [2, 3],
        [5, 6],
        [8, 9],
      ],
    );
    await p.review.keepHunk(hunks[0].ref);
    await assert.rejects(p.review.undoHunk(hunks[0].ref), /no longer awaits review/);
    await p.review.undoHunk(hunks[1].ref);
    assert.equal(p.read('a.txt'), `top\n${numbered(9, { 2: 'keep', 8: 'open' })}`);
    await p.review.keepHunk((await p.hunks('a.txt'))[0].ref);
    await p.review.redo();
    assert.equal(p.read('a.txt'), `top\n${numbered(9, { 2: 'keep', 5: 'undo', 8: 'open' })}`);
    assert.deepEqual(
      (await p.hunks('a.txt')).map(({ line }) => line),
      [5],
    );
    await p.review.undoFiles(['a.txt']);
    assert.equal(p.read('a.txt'), `top\n${numbered(9, { 2: 'keep', 8: 'open' })}`);
  });
});
