import { realpath } from 'node:fs/promises';
import { posix, win32 } from 'node:path';

/** One spelling for a folder's path, whatever its trailing slash or, on Windows, its letter case. */
export function spellFolder(path: string, platform: NodeJS.Platform): string {
  return platform === 'win32' ? win32.resolve(path).toLowerCase() : posix.resolve(path);
}

/** The same string for every path that leads to a folder. */
export async function folderKey(path: string): Promise<string> {
  return spellFolder(await realpath(path).catch(() => path), process.platform);
}
