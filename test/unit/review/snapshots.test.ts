import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_FILE_BYTES } from '../../../src/review/content';
import { DAY_MS } from '../../../src/review/ledger';
import { storeConfig } from '../../../src/review/object-store';
import { forgetSession, prune } from '../../../src/review/prune';
import { tempFolder, writeFiles } from '../../support/temp';
import { until } from '../../support/until';
import { commitAll, everything, git, pathsOf, project } from './project';

const LARGE = Buffer.alloc(MAX_FILE_BYTES + 1);

/** Resolves once a snapshot of the unchanged folder needs git no more. */
async function settle({ snapshots, store }) {
  const real = store.git;
  let runs = 0;
  store.git = (...args) => (runs++, real.apply(store, args));
  await until('a snapshot without git', async () => {
    runs = 0;
    await snapshots.take();
    return runs === 0;
  });
}

describe('snapshots', () => {
  it('lists what a turn edits, creates and deletes, with no repository', async () => {
    const p = project({ 'edit.txt': 'a\nb\n', 'gone.txt': 'x\n', 'same.txt': 'same\n' });
    const files = await p.turn({ 'edit.txt': 'a\nB\nC\n', 'gone.txt': null, 'new/deep.txt': 'n\n' }, ['edit.txt']);
    assert.deepEqual(
      files.map(({ path, added, removed, reported, doubt }) => [path, added, removed, reported, doubt]),
      [
        ['edit.txt', 2, 1, true, undefined],
        ['gone.txt', 0, 1, false, undefined],
        ['new/deep.txt', 1, 0, false, undefined],
      ],
    );
    assert.equal(existsSync(join(p.folder, '.git')), false);
  });

  it('restores bytes, modes and links whatever autocrlf, attributes and filters say, and leaves .git alone', async () => {
    const p = project({
      '.gitattributes': '* text=auto eol=crlf ident\n*.bin filter=upper\n',
      'mixed.txt': 'a\r\nb\nc\r$Id: x $',
      'data.bin': new Uint8Array([0, 255, 13, 10, 97]),
      'run.sh': '#!/bin/sh\n',
      secret: 'key\n',
      'file-then-folder': 'f\n',
      'folder-then-file/inner': 'i\n',
      'sp ace/:ü\n"*.txt': 'odd\n',
      constructor: 'c\n',
    });
    chmodSync(join(p.folder, 'secret'), 0o600);
    symlinkSync('mixed.txt', join(p.folder, 'link'));
    commitAll(p.folder);
    git(p.folder, 'config', 'core.autocrlf', 'true');
    git(p.folder, 'config', 'filter.upper.clean', 'touch filter-ran; tr a-z A-Z');
    git(p.folder, 'config', 'core.fsmonitor', 'touch monitor-ran');
    const start = everything(p.folder);
    await p.turn(() => {
      p.write({ 'mixed.txt': 'z\n', 'data.bin': 'q', secret: null, link: null, 'sp ace': null, constructor: null });
      p.write({ 'file-then-folder': null, 'folder-then-file': null });
      p.write({ 'file-then-folder/inner': 'n\n', 'folder-then-file': 'n\n' });
      symlinkSync('nowhere', join(p.folder, 'link'));
      chmodSync(join(p.folder, 'run.sh'), 0o644);
    });
    const end = everything(p.folder);
    assert.deepEqual((await p.rewind()).conflicts, []);
    assert.deepEqual(everything(p.folder), start);
    assert.deepEqual((await p.review.redo()).conflicts, []);
    assert.deepEqual(everything(p.folder), end);
  });

  it('sees into nested repositories and submodules, each with its own ignore rules', async () => {
    const p = project({ 'top.txt': '1', 'nested/a.txt': '1', 'nested/deeper/b.txt': '1' });
    commitAll(join(p.folder, 'nested/deeper'));
    commitAll(join(p.folder, 'nested'));
    commitAll(p.folder);
    p.write({ 'nested/.git/info/exclude': 'private\n', 'untracked/c.txt': '1' });
    git(join(p.folder, 'untracked'), 'init', '-q');
    const files = await p.turn({
      'nested/a.txt': '2',
      'nested/deeper/b.txt': '2',
      'nested/private': '2',
      'untracked/c.txt': '2',
    });
    assert.deepEqual(pathsOf(files), ['nested/a.txt', 'nested/deeper/b.txt', 'untracked/c.txt']);
  });

  it('follows the ignore rules above a subfolder, and keeps what is tracked in spite of them', async () => {
    const top = commitAll(tempFolder({ '.gitignore': '*.log\n', 'app/kept.log': '1', 'app/a.txt': '1' }));
    git(top, 'add', '-f', 'app/kept.log');
    const p = project({}, { folder: join(top, 'app') });
    assert.deepEqual(pathsOf(await p.turn({ 'kept.log': '2', 'other.log': '2', 'a.txt': '2' })), ['a.txt', 'kept.log']);
  });

  it('works in a folder that the repository around it ignores', async () => {
    const top = commitAll(tempFolder({ '.gitignore': '*\n', 'app/a.txt': '1' }));
    assert.deepEqual(pathsOf(await project({}, { folder: join(top, 'app') }).turn({ 'a.txt': '2' })), ['a.txt']);
  });

  it('does not take a file that only comes into view or leaves it for one that was made or deleted', async () => {
    const p = project({ '.gitignore': '.env\n', '.env': 'key', shrinks: LARGE, grows: 'small', hidden: 'h' });
    const files = await p.turn({ '.gitignore': 'hidden\n', shrinks: 'small', grows: LARGE, made: 'new' });
    assert.deepEqual(pathsOf(files), ['.gitignore', 'made']);
    await p.rewind();
    assert.deepEqual(readdirSync(p.folder).sort(), ['.env', '.gitignore', 'grows', 'hidden', 'shrinks']);
  });

  it('doubts a file that was moved in from where snapshots do not look', async () => {
    const p = project({ '.gitignore': 'notes\n', notes: 'only copy' });
    await sleep(100);
    const files = await p.turn(() => renameSync(join(p.folder, 'notes'), join(p.folder, 'notes.md')));
    assert.deepEqual(
      files.map(({ path, doubt }) => [path, doubt]),
      [['notes.md', 'older']],
    );
  });

  it('starts no git for an unchanged small folder, and still misses no kind of change', async () => {
    const p = project({ '.gitignore': 'build/\n*.log\n', 'a.txt': 'one', 'logs/x.log': '', 'build/out': '' });
    mkdirSync(join(p.folder, 'empty'));
    commitAll(p.folder);
    const file = join(p.folder, 'a.txt');
    const changes = {
      'a.txt': () => {
        const { atime, mtime } = statSync(file);
        writeFileSync(file, 'two');
        utimesSync(file, atime, mtime);
      },
      'empty/new': { 'empty/new': '' },
      'logs/readme': { 'logs/readme': '' },
    };
    for (const [path, change] of Object.entries(changes)) {
      await settle(p);
      assert.deepEqual(pathsOf(await p.turn(change)), [path]);
    }
    await settle(p);
    const { heads } = await p.snapshots.take();
    git(p.folder, 'commit', '-qm', 'Empty', '--allow-empty');
    assert.notDeepEqual((await p.snapshots.take()).heads, heads);
  });

  it('sees a deletion while another file has a merge conflict', async () => {
    const p = project({ both: 'base', gone: '1', also: '1' });
    commitAll(p.folder);
    const blob = git(p.folder, 'rev-parse', 'HEAD:both').trim();
    const input = `0 ${'0'.repeat(40)}\tboth\n${[1, 2, 3].map((side) => `100644 ${blob} ${side}\tboth\n`).join('')}`;
    execFileSync('git', ['update-index', '--index-info'], { cwd: p.folder, input });
    assert.deepEqual(pathsOf(await p.turn({ gone: null, also: null })), ['also', 'gone']);
  });

  it('lets two windows snapshot one folder at once', async () => {
    const a = project({ 'a.txt': '0' });
    const b = project({}, { folder: a.folder, root: a.root, id: 's2' });
    for (let round = 1; round <= 4; round++) {
      a.write({ 'a.txt': `${round}`, [`file${round}`]: `${round}` });
      const [first, second] = await Promise.all([a.snapshots.take(), b.snapshots.take()]);
      assert.equal(first.tree, second.tree);
    }
  });

  it('keeps two windows right while the store is pruned and their shared indexes are replaced or expire', async () => {
    const a = project(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`file${n}`, `${n}`])));
    await a.turn({ file1: 'first' });
    const b = project({}, { folder: a.folder, root: a.root, id: 's2' });
    const shared = () => readdirSync(a.store.path).filter((name) => name.startsWith('sharedindex.'));
    const upkeep = [
      () => prune(a.root),
      () => shared().forEach((name) => rmSync(join(a.store.path, name))),
      () => prune(a.root, Date.now() + 2 * DAY_MS),
    ];
    for (const [round, between] of upkeep.entries()) {
      await Promise.all([a.snapshots.idle(), b.snapshots.idle()]);
      assert.notDeepEqual(shared(), []);
      const start = everything(a.folder);
      const running = between();
      // Two days on, nothing has an hour's grace, so that pruning must not overlap.
      if (round === 2) await running;
      const work = { file2: `round ${round}`, file3: null, [`new${round}`]: 'new' };
      const [files] = await Promise.all([b.turn(work), a.snapshots.take(), running]);
      assert.deepEqual(pathsOf(files), Object.keys(work));
      assert.equal((await a.snapshots.take()).tree, (await b.snapshots.take()).tree);
      await b.rewind();
      assert.deepEqual(everything(a.folder), start);
    }
    await a.rewind();
    assert.equal(a.read('file1'), '1');
  });

  it('gets over a damaged index, and never stores the store', async () => {
    const folder = tempFolder({ 'a.txt': '1' });
    const p = project({}, { folder, root: join(folder, 'data') });
    await p.snapshots.take();
    writeFileSync(join(p.store.path, 'windows', `${p.store.user}.index`), 'nonsense');
    assert.deepEqual(pathsOf(await p.turn({ 'a.txt': '2' })), ['a.txt']);
  });

  it('refuses a folder that is too big, or a home', async () => {
    const files = { a: '12345', b: '12345', c: '' };
    await assert.rejects(project(files, { limits: { files: 2, bytes: 99 } }).snapshots.take(), /more than 2 files/);
    await assert.rejects(project(files, { limits: { files: 9, bytes: 9 } }).snapshots.take(), /MB that git/);
    await assert.rejects(project({}, { folder: process.env.HOME }).snapshots.take(), /whole home folder/);
  });

  it('looks at a folder that was too big again only once its .gitignore has changed', async () => {
    const p = project({ a: '', b: '', c: '', d: '' }, { limits: { files: 3, bytes: 99 } });
    await assert.rejects(p.snapshots.take(), /more than 3 files/);
    p.write({ d: null });
    await assert.rejects(p.snapshots.take(), /more than 3 files/);
    p.write({ '.gitignore': 'c\n' });
    assert.deepEqual(pathsOf(await p.turn({ a: 'new' })), ['a']);
  });

  it('configures the store for each platform', () => {
    const settings = (platform) => storeConfig(platform).match(/(?<=fileMode = |precomposeUnicode = )\w+/g);
    assert.deepEqual(['linux', 'darwin', 'win32'].map(settings), [
      ['true', 'false'],
      ['true', 'true'],
      ['false', 'false'],
    ]);
  });
});

describe('pruning', () => {
  const holds = async ({ store }, { id }) => (await store.git(['cat-file', '-e', id], { accept: [1] })).code === 0;

  it("removes what only a deleted session needed, and keeps another's", async () => {
    const a = project({ 'a.txt': 'first of a', 'b.txt': 'first of b' });
    commitAll(a.folder);
    const b = project({}, { folder: a.folder, root: a.root, id: 's2' });
    const [ofA] = await a.turn({ 'a.txt': 'second' });
    await b.turn({ 'b.txt': 'second' });
    await a.snapshots.take();
    await Promise.all([a.snapshots.idle(), b.snapshots.idle()]);
    await forgetSession(a.root, 's1', Date.now() + DAY_MS / 2);
    assert.equal(await holds(a, ofA.before), false);
    await b.rewind();
    assert.equal(b.read('b.txt'), 'first of b');
    await forgetSession(a.root, 's2');
    assert.equal(existsSync(a.store.path), false);
    assert.deepEqual(pathsOf(await a.turn({ 'a.txt': 'third' })), ['a.txt']);
  });

  it('keeps recent turns and what Redo needs, and removes a store that nobody has used for a month', async () => {
    const p = project({ 'a.txt': 'one\n' });
    await p.turn({ 'a.txt': 'two\n' });
    await p.rewind();
    await p.snapshots.take();
    await p.snapshots.idle();
    writeFiles(p.root, { 'claims/old.user': '' });
    await prune(p.root, Date.now() + 10 * DAY_MS);
    await p.review.redo();
    assert.equal(p.read('a.txt'), 'two\n');
    await prune(p.root, Date.now() + 31 * DAY_MS);
    assert.deepEqual(readdirSync(join(p.root, 'claims')), []);
    assert.equal(existsSync(p.store.path), false);
  });

  it('says so when a rewind reaches past the turns that are kept', async () => {
    const p = project({ 'a.txt': '1' });
    await p.snapshots.take();
    await p.review.record({ index: 3, at: Date.now() - 31 * DAY_MS, files: [] });
    assert.deepEqual([(await p.review.preview(3)).pruned, (await p.review.preview(4)).pruned], [true, false]);
  });
});
