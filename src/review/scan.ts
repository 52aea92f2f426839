import { existsSync } from 'node:fs';
import { access, constants, lstat, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isInside } from '../system/paths';
import { foldersAbove, MAX_FILE_BYTES } from './content';
import { isDirect } from './disk';
import { listFiles, type Listing } from './listing';
import type { ObjectStore } from './object-store';
import { inBatches } from './batches';

export interface Limits {
  files: number;
  /** New bytes in one snapshot. */
  bytes: number;
}

/** Past either, the first snapshot would keep a prompt waiting for minutes. */
export const LIMITS: Limits = { files: 200_000, bytes: 2 * 1024 ** 3 };

export class TooBig extends Error {}

/** How a folder differs from the index. */
export interface Scan {
  /** Files to store, with their permission bits. A link has none. */
  fresh: Map<string, number | undefined>;
  gone: string[];
  large: string[];
  /** By the folder of each repository: '' or `path/`. */
  listings: Map<string, Listing>;
}

export interface ScanInput {
  store: ObjectStore;
  folder: string;
  indexed: Set<string>;
  /** Indexed files that may have changed. */
  stale: Promise<Set<string>>;
  limits: Limits;
}

const isReadable = (file: string) =>
  access(file, constants.R_OK).then(
    () => true,
    () => false,
  );

/** Looks only at files that are new or stale. */
export async function scan({ store, folder, indexed, stale, limits }: ScanInput): Promise<Scan> {
  const found: Scan = { fresh: new Map(), gone: [], large: [], listings: new Map() };
  const unchanged: string[] = [];
  const parents = new Map<string, Promise<boolean>>();
  const stores = dirname(store.path);
  const total = { files: 0, bytes: 0 };

  // The stores lie inside the folder when that is the user's home, and must not be stored in themselves.
  const isUsable = async (parent: string) => !isInside(stores, parent) && isDirect(parent);

  async function inspect(path: string): Promise<void> {
    const file = join(folder, path);
    const parent = dirname(file);
    if (!parents.has(parent)) parents.set(parent, isUsable(parent));
    const stats = (await parents.get(parent)) ? await lstat(file).catch(() => undefined) : undefined;
    if (stats?.isDirectory() && path && existsSync(join(file, '.git'))) return visit(`${path}/`);
    if (stats?.isSymbolicLink()) return void found.fresh.set(path, undefined);
    if (!stats?.isFile()) return;
    if (stats.size > MAX_FILE_BYTES) return void found.large.push(path);
    if (!(stats.mode & constants.R_OK) && !(await isReadable(file))) return;
    found.fresh.set(path, stats.mode & 0o7777);
    if ((total.bytes += stats.size) > limits.bytes) {
      throw new TooBig(`It holds more than ${limits.bytes / 1024 ** 2} MB that git does not ignore.`);
    }
  }

  async function visit(prefix: string): Promise<void> {
    if (found.listings.has(prefix)) return;
    const listing = await listFiles(store, join(folder, prefix, '.'));
    found.listings.set(prefix, listing);
    if ((total.files += listing.paths.length) > limits.files) {
      throw new TooBig(`It holds more than ${limits.files.toLocaleString('en')} files that git does not ignore.`);
    }
    const doubtful = new Set<string>();
    const known: string[] = [];
    // While git is still finding the stale files.
    for (const entry of listing.paths) {
      const path = prefix + entry;
      if (!indexed.has(path)) doubtful.add(path.replace(/\/$/, ''));
      // A file with a merge conflict is listed once for each side.
      else if (path !== known[known.length - 1]) known.push(path);
    }
    const changed = await stale;
    for (const path of known) {
      if (changed.has(path)) doubtful.add(path);
      else unchanged.push(path);
    }
    await inBatches([...doubtful], inspect);
  }

  await Promise.all([visit(''), stale]);
  const kept = unchanged.length + [...found.fresh.keys()].filter((path) => indexed.has(path)).length;
  // Making a set of every path is the dearest step here, and a single repository lists no file twice.
  if (kept !== indexed.size || found.listings.size > 1) {
    const present = new Set([...unchanged, ...found.fresh.keys()]);
    found.gone = [...indexed].filter((path) => !present.has(path));
  }
  found.large.sort();
  return found;
}

/** The ignored files and folders that lie beside these files. Nothing in them can change a snapshot. */
export async function ignoredBeside(folder: string, files: Set<string>, { listings }: Scan): Promise<Set<string>> {
  const holders = new Set([...files].flatMap((path) => [...foldersAbove(path)]));
  const names = await inBatches(['', ...[...holders].map((holder) => `${holder}/`)], async (prefix) =>
    (await readdir(join(folder, prefix)).catch(() => [])).flatMap((name) => (name === '.git' ? [] : prefix + name)),
  );
  const others = names.flat().filter((path) => !files.has(path) && !holders.has(path) && !path.endsWith('.gitignore'));
  const owner = (path: string) => [...foldersAbove(path)].map((above) => `${above}/`).find((at) => listings.has(at));
  const ignored = await inBatches([...listings], async ([prefix, listing]) => {
    const listed = new Set(listing.paths.flatMap((path) => [path, ...foldersAbove(path)]));
    const own = others.filter((path) => (owner(path) ?? '') === prefix).map((path) => path.slice(prefix.length));
    return (await listing.ignoredAmong(own.filter((path) => !listed.has(path)))).map((path) => prefix + path);
  });
  return new Set(ignored.flat());
}
