import { randomBytes } from 'node:crypto';
import { watch } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import type { Disposable } from '../core/lifecycle';
import { Failure } from '../core/notice';
import { readText, writePrivate } from '../system/files';

const FILE_NAME = 'api-token';
/** A token of the user's own must fit in a header, and be too long to guess. */
const USABLE = /^[\x21-\x7e]{16,512}$/;

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** The token that all windows share. It is read at each use, so one that was replaced is void at once. */
export class TokenFile {
  readonly path: string;
  private making?: Promise<string>;

  constructor(private readonly home: string) {
    this.path = join(home, FILE_NAME);
  }

  /** Makes a token if there is none. */
  async read(): Promise<string> {
    const token = (await readText(this.path))?.trim();
    if (!token) return (this.making ??= this.replace().finally(() => (this.making = undefined)));
    if (USABLE.test(token)) return token;
    throw new Failure(`The ${FILE_NAME} file must hold 16 to 512 ASCII characters, with no spaces.`, {
      detail: 'Run "Muster: Replace API Token".',
    });
  }

  /** Sees to it that there is a token, and that only the user can read it. */
  async secure(): Promise<void> {
    await this.read();
    await chmod(this.path, 0o600);
  }

  async replace(): Promise<string> {
    const token = newSecret();
    await writePrivate(this.path, `${token}\n`);
    return token;
  }

  /** The folder is watched, as each new token is a new file. */
  watch(changed: () => void, failed: (error: unknown) => void): Disposable {
    try {
      const watcher = watch(this.home, (_, name) => (!name || name === FILE_NAME) && changed()).on('error', failed);
      return { dispose: () => watcher.close() };
    } catch (error) {
      failed(error);
      return { dispose() {} };
    }
  }
}
