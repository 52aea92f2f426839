import { mkdtemp } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { remove, writeAtomic } from '../system/files';
import { entriesOf } from '../system/git';
import { LINK, type Change, type LineCounts, type Version } from './content';
import { statOf } from './disk';
import { gitWithoutRepository, ignoredAmong } from './listing';
import type { ObjectStore } from './object-store';
import { inBatches } from './batches';
import { MANIFEST, usualMode, type Manifest, type Snapshots } from './snapshots';

export type CountedChange = Change & LineCounts;

function versionOf(path: string, gitMode: string, id: string, { modes, umask }: Manifest): Version | undefined {
  const mode = parseInt(gitMode, 8);
  if (mode === 0) return undefined;
  if (mode === LINK) return { id, mode };
  return { id, mode: Object.hasOwn(modes, path) ? modes[path]! : usualMode(Boolean(mode & 0o100), umask) };
}

/** What changed between two snapshots, of which the second was just taken. `revealed` adds files that came into view. */
export async function changesBetween(
  { store, folder }: Snapshots,
  from: string,
  to: string,
  { revealed = false } = {},
): Promise<CountedChange[]> {
  if (from === to) return [];
  const [listed, manifests] = await Promise.all([
    store.git(['diff-tree', '-r', '-z', '--no-renames', '--raw', '--numstat', from, to]),
    store.readBytes([`${from}:${MANIFEST}`, `${to}:${MANIFEST}`]),
  ]);
  const [older, newer] = manifests.map((bytes) => JSON.parse(String(bytes))) as [Manifest, Manifest];
  // Two entries for each file, and then one more for each with its line counts.
  const entries = entriesOf(listed);
  const count = entries.length / 3;
  const changes = Array.from({ length: count }, (_, index): CountedChange => {
    const [oldMode = '', newMode = '', oldId = '', newId = ''] = entries[index * 2]!.slice(1).split(' ');
    const path = entries[index * 2 + 1]!;
    const [added = 0, removed = 0] = entries[count * 2 + index]!.split('\t', 2).map((lines) => Number(lines) || 0);
    const [before, after] = [versionOf(path, oldMode, oldId, older), versionOf(path, newMode, newId, newer)];
    return { path, before, after, added, removed };
  }).filter(({ path }) => path !== MANIFEST);

  // A file that only came into view was not made, and undoing that would delete it. Nor was one that left it deleted.
  const wasHidden = new Set(revealed ? [] : [...older.large, ...(await ignoredBefore(store, changes))]);
  const real = await inBatches(changes, async ({ path, before, after }) =>
    after ? Boolean(before) || !wasHidden.has(path) : !(await statOf(folder, path)),
  );
  return changes.filter((_, index) => real[index]);
}

/** The old path of each file that was renamed between two snapshots, by its new one. */
export async function renamesBetween(store: ObjectStore, from: string, to: string): Promise<Map<string, string>> {
  const listed = await store.git(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', from, to]);
  const entries = entriesOf(listed);
  return new Map(entries.flatMap((path, index) => (index % 3 === 2 ? [[path, entries[index - 1]!]] : [])));
}

/** The new files that a `.gitignore` covered before it changed. */
async function ignoredBefore(store: ObjectStore, changes: Change[]): Promise<string[]> {
  const rules = changes.filter(({ path, before }) => before && posix.basename(path) === '.gitignore');
  if (rules.length === 0) return [];
  const contents = await store.read(rules.map(({ before }) => before));
  const scratch = await mkdtemp(join(store.path, 'ignored-'));
  try {
    await inBatches(rules, ({ path, before }) => writeAtomic(join(scratch, path), contents(before)!.bytes));
    const added = changes.flatMap(({ path, before }) => (before ? [] : path));
    return await ignoredAmong(gitWithoutRepository(store, scratch), added);
  } finally {
    await remove(scratch);
  }
}
