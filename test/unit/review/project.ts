import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { NO_BUFFERS } from '../../../src/review/apply';
import { attribute } from '../../../src/review/attribute';
import { Claims } from '../../../src/review/claims';
import { storeFor } from '../../../src/review/object-store';
import { placeHunks } from '../../../src/review/pending';
import { Review } from '../../../src/review/review';
import { Snapshots } from '../../../src/review/snapshots';
import { useWatchdog } from '../../../src/system/processes';
import { builtEntry } from '../../support/built';
import { tempFolder, writeFiles } from '../../support/temp';

before(async () => useWatchdog(await builtEntry('watchdog')));

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  });

export function commitAll(folder) {
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'Commit', '--allow-empty');
  return folder;
}

/** Lines `1\n` to `count\n`, with some replaced. */
export const numbered = (count, replaced = {}) =>
  Array.from({ length: count }, (_, index) => `${replaced[index + 1] ?? index + 1}\n`).join('');

/** Every file and link under a folder, with its mode and its bytes. */
export function everything(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return Object.fromEntries(
    entries.map((entry) => {
      const file = join(entry.parentPath, entry.name);
      const content = entry.isSymbolicLink() ? `-> ${readlinkSync(file)}` : readFileSync(file, 'latin1');
      return [relative(folder, file), `${(lstatSync(file).mode & 0o777).toString(8)} ${content}`];
    }),
  );
}

/** A folder under review, as one window sees it. */
export function project(
  files = {},
  { folder = tempFolder(files), root = tempFolder(), id = 's1', buffers = NO_BUFFERS, limits = undefined } = {},
) {
  const store = storeFor(root, folder);
  const snapshots = new Snapshots(store, folder, limits);
  const claims = new Claims(root);
  const review = new Review({ store, folder, buffers }, id);
  let turns = 0;
  const read = (path) => readFileSync(join(folder, path), 'latin1');
  const write = (changed) => {
    for (const [path, content] of Object.entries(changed)) {
      if (content === null) rmSync(join(folder, path), { recursive: true });
      else writeFiles(folder, { [path]: content });
    }
  };
  return {
    folder,
    root,
    store,
    snapshots,
    claims,
    review,
    read,
    write,
    /** Runs a turn that writes these files, or does this, and gives what was recorded. */
    async turn(work, reported = []) {
      const before = await snapshots.take();
      await (typeof work === 'function' ? work() : write(work));
      const span = { sessionId: id, before, after: await snapshots.take(), reported: new Set(reported) };
      const changed = await attribute(snapshots, claims, span);
      await review.record({ index: turns++, at: before.at, files: changed });
      return changed;
    },
    /** Undoes the turns from this one on, with the files that are chosen by default. */
    async rewind(index = turns - 1) {
      const { files } = await review.preview(index);
      return review.undoTurns(
        index,
        files.flatMap(({ path, doubt }) => (doubt ? [] : path)),
        'turns',
      );
    },
    async hunks(path) {
      const file = (await review.read()).pending.find((pending) => pending.path === path);
      if (!file) return [];
      const contents = await store.read([file.before, file.after]);
      return placeHunks(file, contents(file.before), contents(file.after), Buffer.from(read(path), 'latin1'));
    },
    pending: async () => (await review.read()).pending.map(({ path }) => path),
  };
}

export const pathsOf = (files) => files.map(({ path }) => path);
