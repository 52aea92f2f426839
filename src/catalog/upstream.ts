// Keeps the copies of the ACP registry and of the user's provider archive up to date.
import { existsSync } from 'node:fs';
import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { Failure, messageOf } from '../core/notice';
import { download } from '../system/download';
import { privateFolder, readJsonc, remove, whenNotInUse, writeJson } from '../system/files';
import type { Catalog } from './catalog';
import { findManifests } from './folders';
import { changesBetween, type UpstreamChange } from './upstream-changes';
import { copyPath, iconFolder, readSource, sourceFile, type Source, type SourceName } from './upstream-copy';

/** All windows together ask a source no more often, whether or not it answered. */
export const CHECK_INTERVAL_MS = 30 * 60_000;
/** The registry and a repository of providers are each well under a megabyte. */
const MAX_BYTES = 20 * 2 ** 20;
const MAX_UNPACKED_BYTES = 100 * 2 ** 20;
const MAX_ICON_BYTES = 64 * 1024;

export interface PendingUpstream {
  url: string;
  /** Names the exact content. */
  hash: string;
  changes: UpstreamChange[];
}

/** Runs `work` while no other window works on this source, and then removes the copies that are not in use. */
async function withSource(catalog: Catalog, name: SourceName, work: (source: Source) => Promise<void>): Promise<void> {
  const { home, settings } = catalog.options;
  const url = settings?.().upstream?.[name];
  if (!url) return;
  const folder = await privateFolder(copyPath(home, name, ''));
  const release = await lock(folder, {
    retries: { retries: 20, minTimeout: 50, maxTimeout: 2000 },
    onCompromised() {},
  });
  try {
    const source = await readSource(home, name, url);
    const before = { ...source };
    try {
      await work(source);
    } finally {
      if (JSON.stringify(source) !== JSON.stringify(before)) {
        await writeJson(sourceFile(home, name), source);
        // The copy before stays, as a running session or another window may still be reading it.
        const kept = [source.current, source.pending, before.current];
        for (const copy of await readdir(folder)) if (!kept.includes(copy)) await remove(join(folder, copy));
      }
    }
    if (source.current !== before.current || source.pending !== before.pending) await catalog.reload();
  } finally {
    await release();
  }
}

async function takeRegistry(file: string, copy: string): Promise<void> {
  const { registryEntries } = await import('./registry');
  await writeJson(copy, registryEntries(await readJsonc(file)));
}

async function takeArchive(file: string, copy: string): Promise<void> {
  const staging = `${file}.unpacked`;
  const { unpack } = await import('../system/archive');
  await remove(staging);
  await unpack(file, 'tar', staging, { maxBytes: MAX_UNPACKED_BYTES });
  if ((await findManifests(staging, [])).length === 0) throw new Error('It holds no provider folder.');
  if (!existsSync(copy)) await whenNotInUse(() => rename(staging, copy));
}

async function refresh(home: string, name: SourceName, source: Source): Promise<void> {
  source.checkedAt = Date.now();
  const file = copyPath(home, name, 'download');
  const newest = source.pending ?? source.current;
  const headers = source.etag && newest && existsSync(copyPath(home, name, newest)) && { 'if-none-match': source.etag };
  const result = await download(source.url, file, { maxBytes: MAX_BYTES, headers: headers || undefined });
  if (!result) return;
  const hash = result.digest.toString('hex');
  const copy = copyPath(home, name, hash);
  await (name === 'registry' ? takeRegistry : takeArchive)(file, copy);
  // The registry by itself starts nothing: its consent is asked for with each install.
  const current = source.current && copyPath(home, name, source.current);
  const waits = name === 'archive' && (await changesBetween(current, copy)).length > 0;
  Object.assign(source, { etag: result.etag }, waits ? { pending: hash } : { current: hash, pending: undefined });
}

/** Icons for the agents that only the registry knows, from the registry's own host. */
async function fetchIcons(catalog: Catalog, registryUrl: string): Promise<void> {
  const folder = iconFolder(catalog.options.home);
  let fetched = false;
  for (const provider of await catalog.providers()) {
    const file = join(folder, `${provider.id}.svg`);
    if (provider.folder !== folder || existsSync(file)) continue;
    const icon = URL.parse((await catalog.registryEntry(provider))?.icon ?? '');
    if (icon?.origin !== new URL(registryUrl).origin) continue;
    const part = join(await privateFolder(folder), `${process.pid}.part`);
    try {
      await download(icon.href, part, { maxBytes: MAX_ICON_BYTES });
      await rename(part, file);
      fetched = true;
    } catch {
      await remove(part); // It keeps its monogram.
    }
  }
  if (fetched) await catalog.reload();
}

/** Asks each source that is due, or all with `force`. Resolves to what went wrong; the last good copies stay in use. */
export async function checkUpstream(catalog: Catalog, { force = false } = {}): Promise<string[]> {
  const { home, log } = catalog.options;
  const check = async (name: SourceName): Promise<string[]> => {
    try {
      let asked: string | undefined;
      await withSource(catalog, name, async (source) => {
        if (!force && Math.abs(Date.now() - (source.checkedAt ?? 0)) < CHECK_INTERVAL_MS) return;
        asked = source.url;
        await refresh(home, name, source);
      });
      if (asked && name === 'registry') await fetchIcons(catalog, asked);
      return [];
    } catch (error) {
      const problem = `The ${name === 'registry' ? 'ACP registry' : 'provider archive'} was not updated. ${messageOf(error)}`;
      log.warn(problem);
      return [problem];
    }
  };
  return (await Promise.all([check('registry'), check('archive')])).flat();
}

export async function pendingUpstream({ options: { home, settings } }: Catalog): Promise<PendingUpstream | undefined> {
  const url = settings?.().upstream?.archive;
  const { current, pending } = url ? await readSource(home, 'archive', url) : ({} as Source);
  const pathOf = (hash: string) => copyPath(home, 'archive', hash);
  if (!url || !pending || !existsSync(pathOf(pending))) return undefined;
  return { url, hash: pending, changes: await changesBetween(current && pathOf(current), pathOf(pending)) };
}

/** Puts to use the copy that the user has seen, and no other. */
export function acceptUpstream(catalog: Catalog, hash: string): Promise<void> {
  return withSource(catalog, 'archive', async (source) => {
    if (source.current === hash) return;
    if (source.pending !== hash) {
      throw new Failure('The provider archive has changed again.', { detail: 'Review the new copy.' });
    }
    Object.assign(source, { current: hash, pending: undefined });
  });
}
