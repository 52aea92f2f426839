import { readdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, readText, remove, writeAtomic } from '../system/files';
import { claimsFolder } from './claims';
import { DAY_MS, KEEP_MS, sessionsFolder } from './ledger';
import { ObjectStore } from './object-store';
import { indexesOf } from './snapshots';

/** Another window may have written objects that it has not named anywhere yet. */
const GRACE_MS = 60 * 60 * 1000;
const OBJECT_ID = /(?<=")[0-9a-f]{40}(?=")/g;
const STORE_NAME = /^[0-9a-f]{24}$/;

async function filesIn(folder: string): Promise<string[]> {
  return ((await readdir(folder).catch(ifMissing)) ?? []).map((name) => join(folder, name));
}

const changedAt = async (path: string): Promise<number> => (await stat(path).catch(ifMissing))?.mtimeMs ?? 0;

async function removeOlder(folder: string, time: number): Promise<void> {
  for (const file of await filesIn(folder)) if ((await changedAt(file)) < time) await remove(file);
}

async function storesIn(root: string): Promise<ObjectStore[]> {
  const names = (await readdir(root).catch(ifMissing)) ?? [];
  return names.filter((name) => STORE_NAME.test(name)).map((name) => new ObjectStore(join(root, name)));
}

/** The records of sessions, and of anything else that needs objects for as long as it exists. */
const recordsOf = async (store: ObjectStore): Promise<string[]> => [
  ...(await filesIn(sessionsFolder(store))),
  ...(await filesIn(store.path)).filter((file) => file.endsWith('.json')),
];

/** Drops the objects that no record names, and packs the rest. */
async function collect(store: ObjectStore, now: number): Promise<void> {
  for (const { file, changedAt } of (await indexesOf(store)).slice(1)) {
    if (now - changedAt > DAY_MS) await Promise.all([remove(file), remove(file.replace(/index$/, 'json'))]);
  }
  const windows = (await filesIn(join(store.path, 'windows'))).filter((file) => file.endsWith('.json'));
  const texts = await Promise.all([...windows, ...(await recordsOf(store))].map(readText));
  const named = new Set(texts.flatMap((text) => text?.match(OBJECT_ID) ?? []));
  // Records also name the user's commits, which are not here, and a ref to a missing object would stop git.
  const input = [...named].map((id) => `${id}\n`).join('');
  const { stdout } = await store.git(['cat-file', '--batch-check=%(objectname)'], { input });
  const refs = (stdout.match(/^[0-9a-f]{40}$/gm) ?? []).sort().map((id) => `${id} refs/keep/${id}\n`);
  await writeAtomic(join(store.path, 'packed-refs'), refs.join(''));
  await store.git(['gc', '--quiet', `--prune=@${Math.floor((now - GRACE_MS) / 1000)} +0000`]);
}

/** Removes a session's records and whatever only it needed. */
export async function forgetSession(root: string, sessionId: string, now = Date.now()): Promise<void> {
  for (const store of await storesIn(root)) {
    const records = await recordsOf(store);
    const own = records.filter((file) => file.startsWith(join(sessionsFolder(store), `${sessionId}.`)));
    await Promise.all(own.map(remove));
    if (own.length > 0) await (own.length === records.length ? remove(store.path) : collect(store, now));
  }
}

/** Removes what has not been used for a month. It does nothing if any window has done so within a day. */
export async function prune(root: string, now = Date.now()): Promise<void> {
  const stamp = join(root, 'pruned');
  const stores = await storesIn(root);
  if (stores.length === 0 || now - (await changedAt(stamp)) < DAY_MS) return;
  await writeFile(stamp, '');
  await removeOlder(claimsFolder(root), now - KEEP_MS);
  const failures: unknown[] = [];
  for (const store of stores) {
    await removeOlder(sessionsFolder(store), now - KEEP_MS);
    const usedAt = Math.max(await changedAt(join(store.path, 'windows')), await changedAt(sessionsFolder(store)));
    const abandoned = now - usedAt > KEEP_MS && (await recordsOf(store)).length === 0;
    await (abandoned ? remove(store.path) : collect(store, now)).catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}
