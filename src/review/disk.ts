import { chmod, lstat, mkdir, readFile, readlink, rmdir, symlink, unlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifMissing, writeAtomic } from '../system/files';
import { realPathOf } from '../system/real-path';
import { foldersAbove, LINK, MAX_FILE_BYTES, sameContent, type Content } from './content';

/** False for a path that leads through a link, or that only matches in another letter case. */
export const isDirect = async (path: string): Promise<boolean> =>
  (await realPathOf(path)).normalize() === path.normalize();

/** The file or link of exactly this name, if there is one. */
export async function statOf(folder: string, path: string) {
  const file = join(folder, path);
  const stats = await lstat(file).catch(ifMissing);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
  return (await isDirect(stats.isFile() ? file : dirname(file))) ? stats : undefined;
}

export async function readContent(folder: string, path: string): Promise<Content | undefined> {
  const stats = await statOf(folder, path);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) return { bytes: await readlink(join(folder, path), 'buffer'), mode: LINK };
  if (stats.size > MAX_FILE_BYTES) throw new Error('it has grown too large');
  return { bytes: await readFile(join(folder, path)), mode: stats.mode & 0o7777 };
}

/** Puts `next` in the place of `expected`, and refuses if anything else is there by now. */
export async function replaceContent(
  folder: string,
  path: string,
  expected: Content | undefined,
  next: Content | undefined,
  { keepTime = false } = {},
): Promise<void> {
  const file = join(folder, path);
  if (!(await isDirect(dirname(file)))) throw new Error('its folder has become a link');
  if (!sameContent(await readContent(folder, path), expected)) throw new Error('it changed just now');
  if (expected && next && expected.mode !== LINK && next.mode !== LINK) {
    const { atime, mtime } = await lstat(file);
    await writeAtomic(file, next.bytes, next.mode);
    if (keepTime) await utimes(file, atime, mtime);
    return;
  }
  if (expected) await unlink(file);
  if (!next) return removeEmptyFolders(folder, path);
  await mkdir(dirname(file), { recursive: true });
  if (next.mode === LINK) return symlink(next.bytes, file);
  await writeFile(file, next.bytes, { flag: 'wx', mode: next.mode });
  await chmod(file, next.mode);
}

async function removeEmptyFolders(folder: string, path: string): Promise<void> {
  try {
    for (const above of foldersAbove(path)) await rmdir(join(folder, above));
  } catch {
    // It holds something else, and so do those above it.
  }
}
