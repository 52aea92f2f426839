import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** SQLite would make the file readable by all. It gives a journal the mode of its database. */
export function createPrivateFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never opens one that exists: closing it would drop this process's locks on it.
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
