import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join, posix, win32 } from 'node:path';

/** Where the kernel gives up too. */
const MAX_LINKS = 40;

/** Where a write to this absolute path would land: all links are followed, also if the file is not there yet. */
export async function realPathOf(path: string, links = 0): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real ?? path;
  if (links > MAX_LINKS) throw new Error(`${path} is a link that leads to itself.`);
  const parent = await realPathOf(dirname(path), links);
  const file = join(parent, basename(path));
  const target = await readlink(file).catch(() => undefined);
  return target === undefined ? file : realPathOf(pathFrom(parent, target), links + 1);
}

/** Like `resolve`, but keeps each `..`, which means something else after a link. */
export function pathFrom(folder: string, path: string, platform = process.platform): string {
  const { isAbsolute, parse, sep } = platform === 'win32' ? win32 : posix;
  // On Windows `\tmp` is on the drive of the folder, which need not be this process's.
  if (platform === 'win32' && /^[\\/](?![\\/])/.test(path)) return parse(folder).root + path.slice(1);
  return isAbsolute(path) ? path : folder + sep + path;
}
