import { existsSync } from 'node:fs';
import { cp, readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { ifMissing, remove, writeJson } from '../system/files';
import { asEntries, entriesOf, GitMissing, type GitOptions } from '../system/git';
import { isInside } from '../system/paths';
import { realPathOf } from '../system/real-path';
import { fingerprint, MAX_FINGERPRINT_ENTRIES } from './fingerprint';
import type { ObjectStore } from './object-store';
import { ignoredBeside, LIMITS, scan, TooBig, type Scan } from './scan';

/** The one entry of a snapshot that is no file of the folder. */
export const MANIFEST = '.muster-snapshot';
/** A file can vanish while git reads it, which another try cures. */
const ATTEMPTS = 5;
/** This try starts from an empty index, which cures a damaged one. A file can vanish during it too. */
const AFRESH = 3;

/** A folder that was too big is looked at again after this long, since a listing can also time out on a busy machine. */
const TOO_BIG_MS = 30 * 60_000;

/** What a git tree cannot hold. */
export interface Manifest {
  umask: number;
  /** Permission bits other than those that the umask gives. */
  modes: Record<string, number>;
  large: string[];
}

export interface Snapshot {
  tree: string;
  /** The commit that each repository had checked out, by its folder: '' or `path/`. */
  heads: Record<string, string | undefined>;
  /** When it was begun. */
  at: number;
}

interface Indexed {
  files: Set<string>;
  umask: number;
  modes: Map<string, number>;
  manifest?: string;
  tree?: string;
}

export const usualMode = (executable: boolean, umask: number): number => (executable ? 0o777 : 0o666) & ~umask;

/** Takes the snapshots of one folder. Each window has an index of its own, so none waits for another's lock. */
export class Snapshots {
  private readonly queue = pLimit(1);
  private readonly index: string;
  private indexed?: Indexed;
  private last?: { snapshot: Snapshot; print?: string };
  private skipped = new Set<string>();
  private witnesses: string[] = [];
  /** Finding that out took long, and would again for every prompt. */
  private tooBig?: { error: TooBig; at: number; rulesAt?: number };

  /** `folder` is a real path. */
  constructor(
    readonly store: ObjectStore,
    readonly folder: string,
    private readonly limits = LIMITS,
  ) {
    this.index = join(store.path, 'windows', `${store.user}.index`);
  }

  /** When the folder was last looked at. */
  get takenAt(): number {
    return this.last?.snapshot.at ?? 0;
  }

  /** A snapshot of it starts no process while nothing has changed. */
  get isSmall(): boolean {
    return (this.indexed?.files.size ?? 0) < MAX_FINGERPRINT_ENTRIES;
  }

  /** Whether the last snapshot has this file. */
  holds(path: string): boolean {
    return this.indexed?.files.has(path) ?? false;
  }

  /** The folder as it is now, or a moment later. */
  take(): Promise<Snapshot> {
    return this.queue(async () => {
      const at = Date.now();
      const { tooBig } = this;
      if (tooBig && at - tooBig.at < TOO_BIG_MS && tooBig.rulesAt === (await this.rulesChangedAt())) throw tooBig.error;
      this.tooBig = undefined;
      // Pruning removes the index of a window that has long been idle, and with it the promise to keep its objects.
      if (!existsSync(this.index)) this.indexed = this.last = undefined;
      // Before git looks, so that a write while it does makes the next fingerprint differ.
      const print = this.isSmall ? fingerprint(this.folder, this.skipped, this.witnesses) : undefined;
      const known = print !== undefined && print === this.last?.print ? this.last.snapshot : undefined;
      this.last = { snapshot: { ...(known ?? (await this.captureWithRetries())), at }, print };
      return this.last.snapshot;
    });
  }

  /** Resolves when nothing more is being written to the store. */
  idle(): Promise<void> {
    return this.queue(() => {});
  }

  private async captureWithRetries(): Promise<Omit<Snapshot, 'at'>> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.capture((this.indexed ??= await this.load(attempt === AFRESH)));
      } catch (error) {
        this.indexed = this.last = undefined;
        const cause = /did not end within|printed more than/.test(String(error))
          ? new TooBig('Listing it takes too long.')
          : error;
        if (cause instanceof TooBig) {
          this.tooBig = { error: cause, at: Date.now(), rulesAt: await this.rulesChangedAt() };
          throw cause;
        }
        if (attempt === ATTEMPTS || error instanceof GitMissing) throw error;
      }
    }
  }

  /** Ignoring more is how a user makes a folder small enough. */
  private async rulesChangedAt(): Promise<number | undefined> {
    return (await stat(join(this.folder, '.gitignore')).catch(() => undefined))?.mtimeMs;
  }

  private git(args: string[], options?: GitOptions) {
    return this.store.git(args, { ...this.inFolder, ...options });
  }

  private get inFolder(): GitOptions {
    return { cwd: this.folder, env: { GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: this.index } };
  }

  private async load(afresh: boolean): Promise<Indexed> {
    if (isInside(this.folder, await realPathOf(homedir()))) throw new TooBig('It is a whole home folder.');
    await this.store.create();
    if (afresh) await Promise.all([remove(this.index), remove(`${this.index}.lock`)]);
    else if (!existsSync(this.index)) await this.copyNewestIndex();
    if (!existsSync(this.index)) return { files: new Set(), umask: process.umask(), modes: new Map() };
    const [listed, [stored]] = await Promise.all([
      this.git(['ls-files', '-z']),
      this.store.readBytes([`:${MANIFEST}`], this.inFolder),
    ]);
    const files = new Set(entriesOf(listed));
    files.delete(MANIFEST);
    const { umask, modes } = JSON.parse(String(stored)) as Manifest;
    return { files, umask, modes: new Map(Object.entries(modes)), manifest: String(stored) };
  }

  /** So that a new window need not read every file again. */
  private async copyNewestIndex(): Promise<void> {
    const [newest] = await indexesOf(this.store);
    // Git goes by the index's own time to know which entries it cannot trust.
    if (newest) await cp(newest.file, this.index, { preserveTimestamps: true }).catch(ifMissing);
  }

  private async capture(indexed: Indexed): Promise<Omit<Snapshot, 'at'>> {
    const { store, folder, limits } = this;
    const stale = this.git(['diff-files', '-z', '--name-only']).then((listed) => new Set(entriesOf(listed)));
    const found = await scan({ store, folder, indexed: indexed.files, stale, limits });
    found.fresh.delete(MANIFEST);
    const tree = await this.update(indexed, found);
    // Only the next fingerprint needs this, so the prompt does not wait for it.
    void this.queue(async () => {
      if (this.isSmall) this.skipped = await ignoredBeside(folder, indexed.files, found).catch(() => new Set());
    });
    this.witnesses = [...found.listings.values()].flatMap(({ witnesses }) => witnesses);
    return { tree, heads: Object.fromEntries([...found.listings].map(([prefix, { head }]) => [prefix, head])) };
  }

  private async update(indexed: Indexed, { fresh, gone, large }: Scan): Promise<string> {
    const { files, modes, umask } = indexed;
    for (const path of gone) {
      files.delete(path);
      modes.delete(path);
    }
    for (const [path, mode] of fresh) {
      files.add(path);
      if (mode === undefined || mode === usualMode(Boolean(mode & 0o100), umask)) modes.delete(path);
      else modes.set(path, mode);
    }
    const manifest = JSON.stringify({ umask, modes: Object.fromEntries(modes), large } satisfies Manifest);
    const newManifest = manifest !== indexed.manifest && (await this.store.putBytes(Buffer.from(manifest)));
    if (indexed.tree && !newManifest && fresh.size + gone.length === 0) return indexed.tree;

    if (gone.length > 0) {
      await this.git(['update-index', '--force-remove', '-z', '--stdin'], { input: asEntries(gone) });
    }
    if (newManifest || fresh.size > 0) {
      const own = newManifest ? ['--cacheinfo', `100644,${newManifest},${MANIFEST}`] : [];
      await this.git(['update-index', '--add', '--replace', ...own, '-z', '--stdin'], {
        input: asEntries([...fresh.keys()]),
      });
    }
    const tree = (await this.git(['write-tree'])).stdout.trim();
    // Keeps the tree from being pruned. New objects have an hour's grace, so the prompt need not wait for it.
    const name = () => writeJson(this.index.replace(/index$/, 'json'), { tree }).catch(() => {});
    if (tree !== indexed.tree) void this.queue(name);
    Object.assign(indexed, { manifest, tree });
    return tree;
  }
}

/** The index of each window that has used a store, newest first. */
export async function indexesOf(store: ObjectStore): Promise<{ file: string; changedAt: number }[]> {
  const folder = join(store.path, 'windows');
  const names = ((await readdir(folder).catch(ifMissing)) ?? []).filter((name) => name.endsWith('.index'));
  const files = names.map((name) => join(folder, name));
  const indexes = files.map(async (file) => ({ file, changedAt: (await stat(file).catch(ifMissing))?.ctimeMs ?? 0 }));
  return (await Promise.all(indexes)).sort((a, b) => b.changedAt - a.changedAt);
}
