import { posix, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isOnOtherShare } from './paths';

export type LinkTarget = { url: string } | { path: string; line?: number; column?: number };

const POSITION = /(?::(\d+)(?::(\d+))?(?:-\d+)?|#L?(\d+)(?:C(\d+))?(?:-L?\d+(?:C\d+)?)?)$/;

/** Undefined for an address that is malformed, or that names no file on this system. */
function pathOfUrl(url: string, windows: boolean): string | undefined {
  try {
    return fileURLToPath(url, { windows });
  } catch {
    return undefined;
  }
}

/** What a link in an agent's text leads to: a web page, a file of this machine, or nothing. */
export function linkTarget(
  link: string,
  where: { cwd: string; home: string; platform: NodeJS.Platform },
): LinkTarget | undefined {
  if (/^https?:\/\//i.test(link)) return { url: link };
  const windows = where.platform === 'win32';
  const [suffix = '', ...numbers] = POSITION.exec(link) ?? [];
  const [line, column] = numbers.filter(Boolean).map(Number);
  const name = link.slice(0, link.length - suffix.length);
  const isFileUrl = /^file:/i.test(name);
  if (!isFileUrl && /^[a-z][a-z\d+.-]+:/i.test(name)) return undefined;
  const named = isFileUrl ? pathOfUrl(name, windows) : name.replace(/^~(?=[\\/])/, () => where.home);
  if (named === undefined) return undefined;
  const path = (windows ? win32 : posix).resolve(where.cwd, named);
  return isOnOtherShare(path, where.cwd, where.platform) ? undefined : { path, line, column };
}
