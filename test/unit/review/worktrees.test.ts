import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NO_BUFFERS } from '../../../src/review/apply';
import { storeFor } from '../../../src/review/object-store';
import { Snapshots } from '../../../src/review/snapshots';
import { Worktrees } from '../../../src/review/worktrees';
import { tempFolder, writeFiles } from '../../support/temp';
import { commitAll, git, numbered, pathsOf } from './project';

const read = (...path) => readFileSync(join(...path), 'utf8');

const worktreesIn = (home = tempFolder()) =>
  new Worktrees({
    root: join(home, 'worktrees'),
    buffers: NO_BUFFERS,
    snapshotsOf: (folder) => new Snapshots(storeFor(join(home, 'snapshots'), folder), folder),
    willWrite: async () => {},
  });

describe('worktrees', () => {
  it('copies the ignored files that were asked for, and is found again from a folder in it', async () => {
    const ignored = { '.env': 'a', 'app/.env': 'b', 'local/keys.json': 'c', 'local/other': 'd', 'x.log': 'e' };
    const main = commitAll(tempFolder({ '.gitignore': '.env\nlocal/\n*.log\n', 'app/a.txt': '1', ...ignored }));
    const home = tempFolder();
    const made = await worktreesIn(home).create(join(main, 'app'), '--Fix the $(login) page!', [
      '.env',
      'local/keys.json',
    ]);
    assert.match(made.branch, /^muster\/fix-the-login-page-\w{4}$/);
    assert.equal(made.prefix, 'app/');
    assert.deepEqual(
      Object.keys(ignored).filter((path) => existsSync(join(made.path, path))),
      ['.env', 'app/.env', 'local/keys.json'],
    );
    assert.equal((await worktreesIn(home).around(join(made.path, 'app')))?.branch, made.branch);
    assert.equal(await worktreesIn(home).around(main), undefined);
  });

  it('applies committed and uncommitted work once, shows conflicts, and remembers what it could not apply', async () => {
    const main = commitAll(tempFolder({ 'a.txt': numbered(9), 'both.txt': 'old\n', binary: '\0old' }));
    const worktrees = worktreesIn();
    const made = await worktrees.create(main, '');
    writeFiles(made.path, { 'a.txt': numbered(9, { 2: 'agent' }) });
    commitAll(made.path);
    writeFiles(made.path, { 'both.txt': 'agent\n', 'new.txt': 'new\n', binary: '\0agent' });
    writeFiles(main, { 'a.txt': numbered(9, { 8: 'user' }), 'both.txt': 'user\n', binary: '\0user' });
    const index = readFileSync(join(main, '.git/index'));

    const { changed, conflicts } = await worktrees.apply(made);
    assert.deepEqual(
      [changed, pathsOf(conflicts)],
      [
        ['a.txt', 'both.txt', 'new.txt'],
        ['binary', 'both.txt'],
      ],
    );
    assert.equal(read(main, 'a.txt'), numbered(9, { 2: 'agent', 8: 'user' }));
    assert.equal(read(main, 'both.txt'), '<<<<<<< Yours\nuser\n=======\nagent\n>>>>>>> Worktree\n');
    assert.equal(read(main, 'binary'), '\0user');
    assert.deepEqual(readFileSync(join(main, '.git/index')), index);
    const { changes, tree } = await worktrees.unapplied(made);
    assert.deepEqual(pathsOf(changes), ['binary']);

    writeFiles(made.path, { late: 'written while the question was open' });
    await assert.rejects(worktrees.remove(made, tree), /changed meanwhile/);
    assert.equal(await worktrees.remove(made, (await worktrees.unapplied(made)).tree), false);
    assert.deepEqual([existsSync(made.path), await worktrees.list()], [false, []]);
    assert.match(git(main, 'branch'), /muster\//);
  });

  it('counts as work a new file that was ignored until the worktree changed the rules', async () => {
    const main = commitAll(tempFolder({ '.gitignore': 'lib/\n' }));
    const worktrees = worktreesIn();
    const made = await worktrees.create(main, '');
    writeFiles(made.path, { '.gitignore': '', 'lib/a.ts': 'work' });
    assert.deepEqual((await worktrees.apply(made)).changed, ['.gitignore', 'lib/a.ts']);
  });

  it('says why a folder can have none', async () => {
    const folder = tempFolder();
    await assert.rejects(worktreesIn().create(folder, 'x'), /not in a git repository/);
    git(folder, 'init', '-q');
    await assert.rejects(worktreesIn().create(folder, 'x'), /has none yet/);
  });
});
