import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Replaces a leading `~` as a shell would. */
export const expandHome = (path: string, home = homedir()): string =>
  /^~(?=$|[\\/])/.test(path) ? join(home, path.slice(1)) : path;

/** The folder that holds all of Muster's data. It may not exist yet. */
export const musterHome = (): string => resolve(expandHome(process.env.MUSTER_HOME || '~/.muster'));

/** Whether `path` is `folder` or lies under it, going by the names alone: links are not resolved. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
