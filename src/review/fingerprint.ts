import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';

/** About as many as can be looked at in the time that starting git takes. */
export const MAX_FINGERPRINT_ENTRIES = 2000;
/** The walk holds up the extension host, so on a slow disk it gives up early. */
const MAX_WALK_MS = 25;
/** A second write within one tick of the file system's clock leaves the same times behind. */
const TICK_MS = 20;
/** FAT and HFS+ count in seconds. */
const COARSE_TICK_MS = 2000;

/**
 * What the file system says of everything in a small folder. If two are equal, nothing has changed in between, since
 * no program can write a file and keep its change time. Undefined when that cannot be promised.
 *
 * It is synchronous because it lies between Enter and the agent, and a small folder takes well under a millisecond.
 */
export function fingerprint(folder: string, skipped: Set<string>, alsoWatch: string[]): string | undefined {
  const started = Date.now();
  const marks: string[] = [];
  const mark = (name: string, stats?: Stats): boolean => {
    marks.push(`${name}\0${stats?.ino} ${stats?.mode} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`);
    const settled = !stats || started - stats.ctimeMs > (stats.ctimeMs % 1000 ? TICK_MS : COARSE_TICK_MS);
    return settled && marks.length < MAX_FINGERPRINT_ENTRIES && Date.now() - started < MAX_WALK_MS;
  };
  const walk = (prefix: string): boolean =>
    readdirSync(join(folder, prefix)).every((name) => {
      const path = prefix + name;
      if (skipped.has(path)) return true;
      const stats = lstatSync(join(folder, path));
      return mark(path, stats) && (name === '.git' || !stats.isDirectory() || walk(`${path}/`));
    });
  try {
    const whole = [folder, ...alsoWatch].every((path) => mark(path, lstatSync(path, { throwIfNoEntry: false })));
    return whole && walk('') ? marks.join('\0') : undefined;
  } catch {
    return undefined;
  }
}
