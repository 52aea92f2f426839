// What lies in a repository, or in its git config, starts no program.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { NO_BUFFERS } from '../../../src/review/apply';
import { storeFor } from '../../../src/review/object-store';
import { Snapshots } from '../../../src/review/snapshots';
import { Worktrees } from '../../../src/review/worktrees';
import { findExecutable } from '../../../src/system/executables';
import { tempFolder, writeFiles } from '../../support/temp';
import { commitAll, git, pathsOf, project } from '../review/project';

const HOOKS = ['post-checkout', 'reference-transaction', 'post-index-change', 'pre-auto-gc'];

/** A repository whose hooks and monitor each leave a file in `traces`. */
function planted(files = {}) {
  const traces = tempFolder();
  const leaving = (name) => `#!/bin/sh\ntouch ${join(traces, name)}\n`;
  const folder = commitAll(tempFolder({ 'a.txt': '1\n', '.gitattributes': '*.txt filter=own diff=own\n', ...files }));
  writeFiles(folder, Object.fromEntries([...HOOKS, 'monitor'].map((name) => [`.git/hooks/${name}`, leaving(name)])));
  git(folder, 'config', 'core.fsmonitor', join(folder, '.git/hooks/monitor'));
  const home = tempFolder();
  const worktrees = new Worktrees({
    root: join(home, 'worktrees'),
    buffers: NO_BUFFERS,
    snapshotsOf: (path) => new Snapshots(storeFor(join(home, 'snapshots'), path), path),
    willWrite: async () => {},
  });
  return { folder, worktrees, traces, ran: () => readdirSync(traces) };
}

describe('A repository', () => {
  it('runs no hook or monitor when a worktree is made, applied and removed', async () => {
    const { folder, worktrees, ran } = planted();
    const worktree = await worktrees.create(folder, 'job', ['.env']);
    writeFiles(worktree.path, { 'a.txt': '2\n' });
    assert.deepEqual((await worktrees.apply(worktree)).changed, ['a.txt']);
    await worktrees.remove(worktree, (await worktrees.unapplied(worktree)).tree);
    assert.deepEqual(ran(), []);
    git(folder, 'checkout', '-q', '-b', 'by-hand');
    assert.ok(ran().includes('post-checkout'));
  });

  it('has its own filters named before a checkout, also those of a file that its config includes', async () => {
    const { folder, worktrees } = planted({ more: '[filter "b"]\nprocess = serve --it\n' });
    assert.deepEqual(await worktrees.filtersOf(folder), []);
    git(folder, 'config', 'filter.own.smudge', 'decrypt\nall');
    git(folder, 'config', 'include.path', '../more');
    git(folder, 'config', '--global', 'filter.users.smudge', 'the-users-own');
    try {
      assert.deepEqual(await worktrees.filtersOf(folder), ['decrypt\nall', 'serve --it']);
    } finally {
      git(folder, 'config', '--global', '--remove-section', 'filter.users');
    }
  });

  it('runs no filter or diff driver around a turn, and its file names are never options', async () => {
    const { folder, traces, ran } = planted();
    for (const key of ['filter.own.clean', 'filter.own.smudge', 'diff.own.textconv', 'diff.external'])
      git(folder, 'config', key, `touch ${join(traces, key)}; cat`);
    const p = project({}, { folder });
    const names = ['--all.txt', '--output=x', '-z', ':(exclude)a.txt', 'a.txt'];
    assert.deepEqual(pathsOf(await p.turn(Object.fromEntries(names.map((name) => [name, 'new\n'])))), names);
    assert.deepEqual((await p.rewind()).changed, names);
    assert.deepEqual(ran(), []);
  });

  it('supplies no program, even when PATH names the current folder', async () => {
    const [before, folder] = [process.cwd(), tempFolder({ agent: '#!/bin/sh\n', 'bin/agent': '#!/bin/sh\n' })];
    process.chdir(folder);
    try {
      for (const name of ['agent', './agent']) assert.equal(await findExecutable(name, { PATH: '.::bin' }), undefined);
      assert.equal(await findExecutable('agent', { PATH: folder }), join(folder, 'agent'));
    } finally {
      process.chdir(before);
    }
  });
});
