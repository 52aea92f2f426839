import { createHash } from 'node:crypto';
import { readdir, stat, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { ifMissing, privateFolder } from '../system/files';
import { realPathOf } from '../system/real-path';
import { inBatches } from './batches';

export const USER = 'user';

const keyOf = (file: string): string => createHash('sha1').update(file.normalize()).digest('hex');

export const claimsFolder = (root: string): string => join(root, 'claims');

/**
 * Who is known to have written which file, and when: the user, or a session by its id.
 * Each claim is an empty file, so all windows see it, and saving a file again adds nothing.
 */
export class Claims {
  private readonly queue = pLimit(1);

  constructor(readonly root: string) {}

  /** A folder stands for all that it holds. */
  add(paths: string | string[], who: string, at = new Date()): Promise<void> {
    return this.queue(async () => {
      const folder = await privateFolder(claimsFolder(this.root));
      await inBatches([paths].flat(), async (path) => {
        // A save writes through a link, while deleting or renaming one changes the link itself.
        const files = [await realPathOf(path), join(await realPathOf(dirname(path)), basename(path))];
        for (const file of new Set(files)) {
          const claim = join(folder, `${keyOf(file)}.${who}`);
          await writeFile(claim, '');
          await utimes(claim, at, at);
        }
      });
    });
  }

  addUsers(paths: string | string[], at?: Date): Promise<void> {
    return this.add(paths, USER, at);
  }

  /** Gives a look-up of who has claimed a real path since that time. */
  since(time: number): Promise<(file: string) => string[]> {
    return this.queue(async () => {
      const folder = claimsFolder(this.root);
      const claimants = new Map<string, string[]>();
      const note = async (name: string) => {
        const [key = '', who = ''] = name.split('.');
        const at = (await stat(join(folder, name)).catch(ifMissing))?.mtime.getTime() ?? 0;
        if (at >= time) claimants.set(key, [...(claimants.get(key) ?? []), who]);
      };
      await Promise.all(((await readdir(folder).catch(ifMissing)) ?? []).map(note));
      const lookUp = (file: string): string[] =>
        dirname(file) === file ? [] : [...(claimants.get(keyOf(file)) ?? []), ...lookUp(dirname(file))];
      return claimants.size > 0 ? lookUp : () => [];
    });
  }
}
