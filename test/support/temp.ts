import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Relative path → content. An object is written as JSON, and text that starts with `#!` is made executable. */
export type Files = Record<string, string | Uint8Array | object>;

const made: string[] = [];

export const removeFolder = (path: string) => rmSync(path, { recursive: true, force: true, maxRetries: 5 });

process.once('exit', () => made.forEach(removeFolder));

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    const data =
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, data, { mode: typeof data === 'string' && data.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A new folder, by its real path, that is removed when the test process exits. */
export function tempFolder(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'muster-')));
  made.push(folder);
  writeFiles(folder, files);
  return folder;
}
