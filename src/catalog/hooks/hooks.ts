// Installs Muster's hooks in an agent's own config, and removes them.
import { access, constants, lstat, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { messageOf } from '../../core/notice';
import { readConfig, readJsonConfig } from '../../system/config-file';
import { ifMissing, privateFolder, writeAtomic } from '../../system/files';
import { isInside } from '../../system/paths';
import type { ConfigRootSpec, HooksSpec } from '../terminal-schema';
import { ownName } from './command';
import { companionWriter, entriesOf, fill, hookWriter, pointerWriter, type Writer } from './formats';
import { configRoots } from './roots';
import { valueAt } from './syntax';
import { tomlValue } from './toml-syntax';

export interface HookSubject {
  id: string;
  hooks?: HooksSpec;
  configRoot?: ConfigRootSpec;
  /** The environment that the agent itself gets. */
  env: Record<string, string>;
  /** The session's folder, for hooks whose scope is the workspace. */
  cwd?: string;
}

export interface HookStatus {
  state: 'none' | 'at-launch' | 'installed' | 'pending' | 'blocked';
  files: string[];
  /** Why it is blocked, as a sentence. */
  problem?: string;
  /** Pending, but an earlier install is there, so the user has agreed to it. */
  outdated?: boolean;
}

/** A lock is held for milliseconds. These tries outlast one that a killed window left, which goes stale in 10 s. */
const LOCK_RETRIES = { retries: 150, minTimeout: 10, maxTimeout: 100, randomize: true };

interface Target {
  file: string;
  writer: Writer;
}

interface Root {
  folder: string;
  targets: Target[];
}

class Blocked extends Error {
  constructor(file: string, cause: unknown) {
    super(`Muster left ${file} as it is: ${messageOf(cause).replace(/\.$/, '')}.`);
  }
}

const about = <T>(file: string, work: Promise<T>) =>
  work.catch((error: unknown) => Promise.reject(error instanceof Blocked ? error : new Blocked(file, error)));

async function targetsIn(folder: string, hooks: HooksSpec, id: string): Promise<Target[]> {
  const pathOf = (file: string) => join(folder, fill(file, { name: ownName(id) }));
  const targets = [hooks, hooks.second].flatMap((spec) =>
    spec?.file ? [{ file: pathOf(spec.file), writer: hookWriter(spec, id) }] : [],
  );
  for (const [file, content] of Object.entries(hooks.companionFiles ?? {})) {
    targets.push({ file: pathOf(file), writer: companionWriter(content, id) });
  }
  const [main] = targets;
  if (main && hooks.pointer) {
    // There is room for one hook file, so one that is already named gets Muster's entries.
    const file = pathOf(hooks.pointer.file);
    const named = valueAt(await readJsonConfig(file).catch(() => undefined), [hooks.pointer.pathKey]);
    const ownFile = main.file;
    if (typeof named === 'string') main.file = resolve(folder, named);
    if (!isInside(folder, main.file)) throw new Blocked(file, `"${hooks.pointer.pathKey}" points outside ${folder}`);
    targets.push({ file, writer: pointerWriter(hooks.pointer, main.file, ownFile) });
  }
  return targets;
}

function rootsOf({ id, hooks, configRoot, env, cwd }: HookSubject): Promise<Root[]> {
  if (!hooks?.file) return Promise.resolve([]);
  const folders = hooks.scope === 'workspace' ? (cwd ? [cwd] : []) : configRoot ? configRoots(configRoot, env) : [];
  return Promise.all(folders.map(async (folder) => ({ folder, targets: await targetsIn(folder, hooks, id) })));
}

/** The write that a file needs, if any. */
async function planFile({ file, writer }: Target, job: keyof Writer): Promise<(() => Promise<void>) | undefined> {
  const isLink = (await lstat(file).catch(ifMissing))?.isSymbolicLink();
  const { text: before, mark = '' } = (await readConfig(file)) ?? {};
  if (isLink && before === undefined) throw new Error('it is a link to a file that does not exist');
  const after = await writer[job](before);
  if (after === before) return undefined;
  // Renaming over it would succeed, against the wish of whoever made it read-only.
  if (before !== undefined) await access(file, constants.W_OK);
  if (after !== undefined) return () => writeAtomic(file, mark + after);
  return isLink ? () => writeAtomic(file, file.endsWith('.json') ? '{}\n' : '') : () => rm(file);
}

async function plan(targets: Target[], job: keyof Writer): Promise<(() => Promise<void>)[]> {
  const writes = targets.map(async (target) => {
    const write = await about(target.file, planFile(target, job));
    return write ? [() => about(target.file, write())] : [];
  });
  return (await Promise.all(writes)).flat();
}

/** Removes the folders that bear Muster's name, once they are empty. */
async function removeOwnFolders({ folder, targets }: Root, id: string): Promise<void> {
  const isOwn = (path: string): boolean => path !== folder && (basename(path) === ownName(id) || isOwn(dirname(path)));
  for (const { file } of targets) {
    for (let path = dirname(file); isOwn(path); path = dirname(path)) await rmdir(path).catch(() => {});
  }
}

async function change(roots: Root[], job: keyof Writer): Promise<void> {
  // Every file is checked before any is written.
  const needed = await Promise.all(roots.map(async ({ targets }) => (await plan(targets, job)).length));
  for (const { folder, targets } of roots.filter((_, index) => needed[index])) {
    const options = { lockfilePath: join(folder, '.muster-hooks.lock'), retries: LOCK_RETRIES, onCompromised() {} };
    const release = await about(
      folder,
      privateFolder(folder).then(() => lock(folder, options)),
    );
    try {
      for (const write of await plan(targets, job)) await write();
    } finally {
      await release().catch(() => {});
    }
  }
}

async function statusAfter(subject: HookSubject, work?: (roots: Root[]) => Promise<void>): Promise<HookStatus> {
  if (!subject.hooks) return { state: 'none', files: [] };
  if (!subject.hooks.file) return { state: 'at-launch', files: [] };
  let files: string[] = [];
  try {
    const roots = await rootsOf(subject);
    const targets = roots.flatMap((root) => root.targets);
    files = targets.map(({ file }) => file);
    if (!files.length) {
      if (subject.hooks.scope === 'workspace') return { state: 'pending', files };
      return { state: 'blocked', files, problem: 'Its provider.json has "hooks.file" and no "configRoot".' };
    }
    await work?.(roots);
    if (!(await plan(targets, 'install')).length) return { state: 'installed', files };
    return { state: 'pending', files, outdated: (await plan(targets, 'remove')).length > 0 };
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    return { state: 'blocked', files, problem: error.message };
  }
}

export const hookStatus = (subject: HookSubject): Promise<HookStatus> => statusAfter(subject);

export const installHooks = (subject: HookSubject): Promise<HookStatus> =>
  statusAfter(subject, (roots) => change(roots, 'install'));

export const removeHooks = (subject: HookSubject): Promise<HookStatus> =>
  statusAfter(subject, async (roots) => {
    await change(roots, 'remove');
    for (const root of roots) await removeOwnFolders(root, subject.id);
  });

/** The arguments that give an agent its hooks, or that select the installed ones. */
export function hookArgs(hooks: HooksSpec, id: string, platform = process.platform): string[] {
  const { launchArgs = [] } = hooks;
  const entries = entriesOf(hooks, id, platform);
  const filled = (values: Record<string, string>) =>
    launchArgs.map((arg) => fill(arg, { name: ownName(id), ...values }));
  if (launchArgs.some((arg) => arg.includes('{event}'))) {
    return entries.flatMap(({ event, entry }) => filled({ event, entries: tomlValue([entry]) }));
  }
  return filled({
    hooks: JSON.stringify({ hooks: Object.fromEntries(entries.map(({ event, entry }) => [event, [entry]])) }),
  });
}
