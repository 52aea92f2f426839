import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Makes a folder, and any missing above it, that only the user can enter. */
export async function privateFolder(path: string): Promise<string> {
  await mkdir(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Pauses that add up to 1.5 s, by when a virus scanner or another window has read the file. */
const IN_USE_PAUSES_MS = [10, 40, 150, 400, 900];

/** Windows refuses a rename while anyone has the file open. The packages that retry also wait on a real refusal elsewhere. */
export async function whenNotInUse<T>(rename: () => Promise<T>, platform = process.platform): Promise<T> {
  for (const pauseMs of platform === 'win32' ? IN_USE_PAUSES_MS : []) {
    try {
      return await rename();
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      await sleep(pauseMs);
    }
  }
  return rename();
}

/** Readers see the old content or the new, never a part. It follows a link, and an existing file keeps its mode. */
export async function writeAtomic(path: string, data: string | Buffer, mode?: number): Promise<void> {
  const { default: write } = await import('write-file-atomic');
  await privateFolder(dirname(path));
  await whenNotInUse(() => write(path, data, mode === undefined ? {} : { mode }));
}

/** Writes atomically a file that only the user can read. */
export const writePrivate = (path: string, data: string | Buffer): Promise<void> => writeAtomic(path, data, 0o600);

export const writeJson = (path: string, value: unknown): Promise<void> =>
  writePrivate(path, `${JSON.stringify(value, null, 2)}\n`);

/** Windows holds on to files for a moment after their program has ended, hence the retries. */
export const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });

/** For `.catch()`: a missing file gives undefined, and any other error stays one. */
export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
}

/** A file's text without its byte-order mark, or undefined if there is no such file. */
export async function readText(path: string): Promise<string | undefined> {
  const bytes = await readFile(path).catch(ifMissing);
  return bytes && new TextDecoder().decode(bytes);
}

/** Parses JSON that may hold comments and trailing commas. An error names the line and column. */
export async function parseJsonc(text: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const lines = text.slice(0, first.offset).split('\n');
  const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw new SyntaxError(`${reason.toLowerCase()} at line ${lines.length}, column ${lines.at(-1)!.length + 1}`);
}

/** Undefined if there is no such file. */
export async function readJsonc(path: string): Promise<unknown> {
  const text = await readText(path);
  return text === undefined ? undefined : parseJsonc(text);
}
