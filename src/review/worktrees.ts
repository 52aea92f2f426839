import { randomBytes } from 'node:crypto';
import { cp, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import { Failure } from '../core/notice';
import { ifMissing, privateFolder, remove, writeJson } from '../system/files';
import { entriesOf, git } from '../system/git';
import { isInside } from '../system/paths';
import { realPathOf } from '../system/real-path';
import { carryOut, chainsOf, planChanges, type Buffers, type Outcome } from './apply';
import { changesBetween } from './compare';
import { sameVersion, type Change } from './content';
import { readRecord } from './ledger';
import type { ObjectStore } from './object-store';
import { MANIFEST, type Manifest, type Snapshots } from './snapshots';

const LABEL = 'Worktree';
/** Keeps branch and folder names short enough to read, and paths within Windows' limit. */
const NAME_CHARS = 30;

export interface Worktree {
  path: string;
  branch: string;
  /** The root of the checkout that it was made from. */
  main: string;
  /** The folder that it was made from, below that root: '' or `path/`. */
  prefix: string;
}

interface WorktreeRecord extends Worktree {
  /** Its snapshot from when it was made or last applied. */
  applied: string;
  /** What could not be applied then. */
  owed: Change[];
}

export interface WorktreesParts {
  /** Where worktrees are made. */
  root: string;
  buffers: Buffers;
  snapshotsOf(realFolder: string): Snapshots;
  /** The folder is gone, and its list of files need not stay in memory. */
  forget?(realFolder: string): void;
  willWrite(folder: string, paths: string[]): Promise<unknown>;
}

/** The git worktrees that Muster has made, and what of their work has not reached the main folder. */
export class Worktrees {
  constructor(private readonly parts: WorktreesParts) {}

  /** The commands that the repository's own config would have a checkout run, as git-crypt's does. */
  async filtersOf(folder: string): Promise<string[]> {
    const args = ['config', '-z', '--show-scope', '--get-regexp', '^filter\\..*\\.(smudge|clean|process)$'];
    const entries = entriesOf(await git(args, { cwd: folder, accept: [1] }));
    const own = entries.filter((_, index) => index % 2 === 1 && ['local', 'worktree'].includes(entries[index - 1]!));
    return [...new Set(own.map((entry) => entry.slice(entry.indexOf('\n') + 1)))].filter(Boolean);
  }

  /** Checks out HEAD on a new branch. `copy` holds patterns of ignored files to bring along. */
  async create(folder: string, name: string, copy: string[] = []): Promise<Worktree> {
    const located = await git(['rev-parse', '--show-toplevel', '--show-prefix', '--verify', '--quiet', 'HEAD'], {
      cwd: folder,
      accept: [1, 128],
    });
    if (located.code === 128) throw new Failure(`${folder} is not in a git repository, and a worktree needs one.`);
    if (located.code === 1) throw new Failure('A worktree starts from a commit, and this repository has none yet.');
    const [top = '', prefix = ''] = located.stdout.split('\n');
    const main = await realPathOf(top);
    const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const slug = [[...words.join('-')].slice(0, NAME_CHARS).join(''), randomBytes(2).toString('hex')]
      .filter(Boolean)
      .join('-');
    const path = join(await realPathOf(await privateFolder(this.parts.root)), `${basename(main)}-${slug}`);
    const worktree = { path, branch: `muster/${slug}`, main, prefix };
    // A partial clone has to fetch what it checks out.
    await git(['worktree', 'add', '--quiet', '-b', worktree.branch, path, 'HEAD'], {
      cwd: main,
      env: { GIT_NO_LAZY_FETCH: '0' },
    });
    try {
      await copyIgnored(worktree, copy);
      await privateFolder(join(path, prefix));
      await this.write({ ...worktree, applied: (await this.parts.snapshotsOf(path).take()).tree, owed: [] });
    } catch (error) {
      await this.discard(worktree);
      throw error;
    }
    return worktree;
  }

  async list(): Promise<Worktree[]> {
    const root = await realPathOf(this.parts.root);
    const names = (await readdir(root).catch(ifMissing)) ?? [];
    const records = await Promise.all(names.map((name) => this.read(join(root, name))));
    return records.filter((record) => record !== undefined);
  }

  storeOf({ path }: Pick<Worktree, 'path'>): ObjectStore {
    return this.parts.snapshotsOf(path).store;
  }

  /** The one in which this folder lies. */
  async around(folder: string): Promise<Worktree | undefined> {
    const real = await realPathOf(folder);
    return (await this.list()).find(({ path }) => isInside(path, real));
  }

  /** What has changed in it, committed or not, and is not in the main folder yet. `large` cannot be applied. */
  async unapplied({ path }: Worktree): Promise<{ changes: Change[]; large: string[]; tree: string }> {
    const record = await this.read(path);
    if (!record) throw new Failure(`The worktree ${path} is gone.`);
    const snapshots = this.parts.snapshotsOf(path);
    const { tree } = await snapshots.take();
    const since = await changesBetween(snapshots, record.applied, tree, { revealed: true });
    const changes = [...chainsOf([...record.owed, ...since]).values()].flat();
    const [manifest] = await snapshots.store.readBytes([`${tree}:${MANIFEST}`]);
    const { large } = JSON.parse(String(manifest)) as Manifest;
    return { changes: changes.filter(({ before, after }) => !sameVersion(before, after)), large, tree };
  }

  /** Merges its changes into the files of the main folder. Neither index nor branch there is touched. */
  async apply(worktree: Worktree): Promise<Outcome> {
    const { changes, tree } = await this.unapplied(worktree);
    const { buffers, willWrite } = this.parts;
    const place = { store: this.storeOf(worktree), folder: worktree.main, buffers };
    const plan = await planChanges(place, changes, LABEL);
    await willWrite(
      worktree.main,
      plan.writes.map(({ path }) => path),
    );
    const outcome = await carryOut(place, plan);
    const owed = changes.filter((change) =>
      outcome.conflicts.some(({ path, reason }) => reason && path === change.path),
    );
    await this.write({ ...worktree, applied: tree, owed });
    return outcome;
  }

  /** Refuses if it has changed since `unapplied` gave `seen`. Resolves to false if its branch has commits, and so stays. */
  async remove(worktree: Worktree, seen: string): Promise<boolean> {
    if ((await this.parts.snapshotsOf(worktree.path).take()).tree !== seen) {
      throw new Failure('The worktree has changed meanwhile, so it was not removed.');
    }
    return this.discard(worktree);
  }

  private async discard({ path, branch, main }: Worktree): Promise<boolean> {
    await this.parts.snapshotsOf(path).idle();
    await git(['worktree', 'remove', '--force', path], { cwd: main });
    await remove(this.storeOf({ path }).path);
    this.parts.forget?.(path);
    return (await git(['branch', '--delete', branch], { cwd: main, accept: [1] })).code === 0;
  }

  private recordFile(path: string): string {
    return join(this.storeOf({ path }).path, 'worktree.json');
  }

  private read(path: string): Promise<WorktreeRecord | undefined> {
    return readRecord(this.recordFile(path));
  }

  private write(record: WorktreeRecord): Promise<void> {
    return writeJson(this.recordFile(record.path), record);
  }
}

async function copyIgnored({ main, path }: Worktree, patterns: string[]): Promise<void> {
  if (patterns.length === 0) return;
  const globs = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ''));
  const matches = picomatch(
    globs.map((glob) => (glob.includes('/') ? glob : `**/${glob}`)),
    { dot: true },
  );
  const listed = await git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'], {
    cwd: main,
  });
  const ignored = entriesOf(listed);
  // An ignored folder is listed as one entry, so a file in it is found only by its plain path.
  const within = globs.filter(
    (glob) => !glob.includes('..') && ignored.some((entry) => entry.endsWith('/') && glob.startsWith(entry)),
  );
  for (const entry of [
    ...ignored.map((entry) => entry.replace(/\/$/, '')).filter((entry) => matches(entry)),
    ...within,
  ]) {
    await cp(join(main, entry), join(path, entry), { recursive: true, verbatimSymlinks: true }).catch(ifMissing);
  }
}
