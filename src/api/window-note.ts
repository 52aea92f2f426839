import { rmSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { readJsonc, remove, writeJson } from '../system/files';

interface Note {
  url: string;
  port: number;
  folders: string[];
  pid: number;
  host: string;
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** This window's file under `windows/`, by which a script finds the port for a folder. */
export class WindowNote {
  private readonly folder: string;
  private readonly path: string;

  constructor(
    home: string,
    private readonly port: number,
  ) {
    this.folder = join(home, 'windows');
    this.path = join(this.folder, `${process.pid}-${port}.json`);
  }

  write(folders: string[]): Promise<void> {
    const { port } = this;
    const note: Note = { url: `http://127.0.0.1:${port}`, port, folders, pid: process.pid, host: hostname() };
    return writeJson(this.path, note);
  }

  /** Removes the notes of windows that crashed. Those of another machine that shares this home stay. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      const note = (await readJsonc(path).catch(() => undefined)) as Partial<Note> | undefined;
      if (note?.host === hostname() && note.pid && hasEnded(note.pid)) await remove(path);
    }
  }

  /** Synchronous, as a closing window does not wait. */
  dispose(): void {
    rmSync(this.path, { force: true });
  }
}
