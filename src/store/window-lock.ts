import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { isBusy } from './failures';
import { createPrivateFile } from './private-file';

/** A younger file may belong to a window that is just about to lock it. */
const SWEEP_AFTER_MS = 60_000;
/** A look at a lock holds it for a moment, and the rescue of a large damaged database for many seconds. */
const LOCK_TIMEOUT_MS = 60_000;

/** Locks an empty file until the result is closed, or the process dies. SQLite is Node's only way to such a lock. */
export function lockFile(path: string): DatabaseSync {
  createPrivateFile(path);
  const lock = new DatabaseSync(path);
  lock.exec(`PRAGMA busy_timeout = ${LOCK_TIMEOUT_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
  return lock;
}

/**
 * A window is alive while it holds the lock on its own empty file. The system drops a lock when its process dies,
 * so neither a reused pid nor a reboot can mislead, and NFS carries locks between hosts.
 */
export class WindowLock {
  private held?: DatabaseSync;

  constructor(
    private readonly folder: string,
    readonly id: string,
  ) {}

  acquire(): void {
    const path = join(this.folder, this.id);
    if (this.held && existsSync(path)) return;
    this.held?.close();
    this.held = undefined;
    this.held = lockFile(path);
    this.sweep();
  }

  release(): void {
    if (!this.held) return;
    this.held.close();
    this.held = undefined;
    rmSync(join(this.folder, this.id), { force: true });
  }

  isAlive(id: string): boolean {
    const path = join(this.folder, id);
    if (!existsSync(path)) return false;
    let probe: DatabaseSync | undefined;
    try {
      probe = new DatabaseSync(path, { readOnly: true });
      probe.exec('PRAGMA schema_version');
      return false;
    } catch (error) {
      return isBusy(error);
    } finally {
      probe?.close();
    }
  }

  private sweep(): void {
    for (const id of readdirSync(this.folder)) {
      const path = join(this.folder, id);
      const stats = statSync(path, { throwIfNoEntry: false });
      const old = stats?.isFile() && stats.mtimeMs < Date.now() - SWEEP_AFTER_MS;
      if (old && !this.isAlive(id)) rmSync(path, { force: true });
    }
  }
}
