// Installs a pinned ACP adapter with neither Node nor npm: each package of its lock is fetched, checked and unpacked.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { Failure } from '../../core/notice';
import { unpack } from '../../system/archive';
import { download, megabytes } from '../../system/download';
import { readJsonc, remove } from '../../system/files';
import { isInside } from '../../system/paths';
import { matcher } from '../environment';
import type { Installed } from '../installed';
import type { Env, Provider } from '../provider';
import { ADAPTER_LOCK, type AdapterLock, type LockedPackage } from './adapter-lock';
import { MAX_DOWNLOAD_BYTES, MAX_UNPACKED_BYTES, type Job } from './job';
import { readNpmConfig, tarballRequest } from './npm-config';

/** Most packages are small, so their time is round trips. */
const PARALLEL_DOWNLOADS = 8;

export interface System {
  os: string;
  cpu: string;
  libc?: string;
}

export function thisSystem(): System {
  const { platform: os, arch: cpu } = process;
  if (os !== 'linux') return { os, cpu };
  return { os, cpu, libc: readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-') ? 'musl' : 'glibc' };
}

export const suits = (locked: LockedPackage, system: System): boolean =>
  (['os', 'cpu', 'libc'] as const).every((key) => locked[key]?.includes(system[key] ?? '') ?? true);

export const readAdapterLock = async ({ manifest, folder }: Provider): Promise<AdapterLock | undefined> =>
  manifest.adapter && ((await readJsonc(join(folder, ADAPTER_LOCK))) as AdapterLock | undefined);

export interface AdapterInstall {
  provider: Provider;
  lock: AdapterLock;
  /** The login environment, for the user's npm settings. */
  env: Env;
  /** The user has the agent, so the adapter's own copy of it is left out. */
  hasAgent: boolean;
}

export async function fillWithAdapter(
  folder: string,
  { provider, lock, env, hasAgent }: AdapterInstall,
  job: Job,
): Promise<Omit<Installed, 'folder'>> {
  const config = await readNpmConfig(env);
  const system = thisSystem();
  const isAgent = matcher(provider.manifest.adapter?.bundledAgent ?? []);
  const suitable = lock.packages.filter((locked) => suits(locked, system));
  const wanted = suitable.filter(({ name }) => !(hasAgent && isAgent(name)));

  const failed = new AbortController();
  const signal = AbortSignal.any([job.signal, failed.signal]);
  const sizes = wanted.map(() => 0);
  let done = 0;
  const report = () => {
    const received = megabytes(sizes.reduce((sum, size) => sum + size, 0));
    job.report(`${done} of ${wanted.length} packages, ${received}`, done / wanted.length);
  };
  const install = async (index: number, { path, name, version, integrity }: LockedPackage) => {
    if (!isInside(folder, join(folder, path))) throw new Error(`${ADAPTER_LOCK} puts ${name} outside its folder.`);
    const { url, headers } = tarballRequest(config, name, version);
    const file = join(folder, `${index}.tgz`);
    const onProgress = (received: number) => {
      sizes[index] = received;
      report();
    };
    const got = await download(url, file, {
      headers,
      signal,
      onProgress,
      hash: 'sha512',
      maxBytes: MAX_DOWNLOAD_BYTES,
    });
    if (`sha512-${got?.digest.toString('base64')}` !== integrity) {
      throw new Failure(`${name} ${version} is not the package that was pinned.`, {
        detail: 'Its checksum differs, so nothing was installed.',
      });
    }
    await unpack(file, 'tar', join(folder, path), { strip: 1, signal, maxBytes: MAX_UNPACKED_BYTES });
    await remove(file);
    done++;
    report();
  };
  await pLimit(PARALLEL_DOWNLOADS).map(wanted, async (locked, index) => {
    if (!signal.aborted) await install(index, locked).catch((error: unknown) => failed.abort(error));
  });
  signal.throwIfAborted();

  const { args = [] } = provider.starts.chat ?? {};
  const needsAgent = wanted.length < suitable.length;
  return { version: lock.version, program: lock.script, isScript: true, args, env: {}, needsAgent };
}
