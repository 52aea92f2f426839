import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep, win32 } from 'node:path';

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

/** VS Code spells a drive `c:`. Windows, git and terminals say `C:`, and agents take the two for different folders. */
export const withUsualDrive = (path: string): string => path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());

/** Whether `path` is on a Windows share other than that of `folder`. Merely looking at it hands that machine the user's credentials. */
export function isOnOtherShare(path: string, folder: string, platform = process.platform): boolean {
  const shareOf = (name: string) => win32.parse(win32.normalize(`${name}\\`)).root.toLowerCase();
  return platform === 'win32' && /^[\\/]{2}/.test(path) && shareOf(path) !== shareOf(folder);
}
