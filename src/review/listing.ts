import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { asEntries, entriesOf, git, type GitOptions } from '../system/git';
import type { ObjectStore } from './object-store';

/** A folder that takes longer to list, such as a whole home, is too big to look at twice in every turn. */
const LISTING_TIMEOUT_MS = 20_000;
const LIST = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
/** Git's exit code for what it will not treat as a repository, such as another user's. */
const REFUSED = 128;

/** The files of one repository, or of a folder that is in none. */
export interface Listing {
  /** Relative to the listed folder. A repository inside it is a single entry. */
  paths: string[];
  /** The commit that is checked out. */
  head?: string;
  /** What changes when HEAD, the tracked files or the ignore rules outside the folder do. */
  witnesses: string[];
  ignoredAmong(paths: string[]): Promise<string[]>;
}

type Git = (args: string[], options?: GitOptions) => ReturnType<typeof git>;

export async function ignoredAmong(run: Git, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // A leading colon would be read as a pattern's options.
  const input = asEntries(paths.map((path) => `./${path}`));
  const ignored = entriesOf(await run(['check-ignore', '-z', '--stdin', '--no-index'], { input, accept: [1] }));
  return ignored.map((path) => path.slice(2));
}

/** The folder itself, and those above it up to the root of its repository. Empty if it is in none. */
function wayToRepository(folder: string): string[] {
  if (existsSync(join(folder, '.git'))) return [folder];
  const above = dirname(folder) === folder ? [] : wayToRepository(dirname(folder));
  return above.length > 0 ? [folder, ...above] : [];
}

/** Asks the user's repository, which alone knows all its ignore rules and what is tracked in spite of them. */
async function listRepository(folder: string, way: string[]): Promise<Listing | undefined> {
  const run: Git = (args, options) => git(args, { cwd: folder, timeoutMs: LISTING_TIMEOUT_MS, ...options });
  const [listed, located, ownRule] = await Promise.all([
    run(LIST, { accept: [REFUSED] }),
    run(['rev-parse', '--git-dir', '--git-common-dir', '--verify', '--quiet', 'HEAD'], { accept: [1, REFUSED] }),
    way.length > 1 ? run(['check-ignore', '--quiet', '.'], { accept: [1, REFUSED] }) : undefined,
  ]);
  // A repository that ignores this very folder, as one for a home's dotfiles does, has nothing to say about it.
  if (listed.code !== 0 || ownRule?.code === 0) return undefined;
  const [gitDir = '', commonDir = '', head] = located.stdout.split('\n');
  return {
    paths: entriesOf(listed),
    head: head || undefined,
    witnesses: [
      resolve(folder, gitDir),
      resolve(folder, gitDir, 'logs', 'HEAD'),
      resolve(folder, commonDir, 'info', 'exclude'),
      ...way.map((above) => join(above, '.gitignore')),
    ],
    ignoredAmong: (paths) => ignoredAmong(run, paths),
  };
}

/** Git in a folder as if it were a new repository, where only its `.gitignore` files count. */
export function gitWithoutRepository(store: ObjectStore, folder: string): Git {
  const env = { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(store.path, 'none') };
  return (args, options) => store.git(args, { cwd: folder, env, timeoutMs: LISTING_TIMEOUT_MS, ...options });
}

export async function listFiles(store: ObjectStore, folder: string): Promise<Listing> {
  const way = wayToRepository(folder);
  const listing = way.length > 0 ? await listRepository(folder, way) : undefined;
  if (listing) return listing;
  const run = gitWithoutRepository(store, folder);
  return { paths: entriesOf(await run(LIST)), witnesses: [], ignoredAmong: (paths) => ignoredAmong(run, paths) };
}
