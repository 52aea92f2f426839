import { watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { Emitter } from '../core/lifecycle';
import { messageOf } from '../core/notice';
import { Database } from './database';
import { isDamage } from './failures';
import type { Report } from './messages';
import { salvage, setAside } from './recovery';
import { lockFile, type WindowLock } from './window-lock';

/** Keeps a sound database open, whatever happens to the file, and notices what other windows write to it. */
export class Connection {
  readonly changedElsewhere = new Emitter();
  private readonly path: string;
  private db?: Database;
  private watcher?: FSWatcher;
  private nextLook?: NodeJS.Immediate;
  private dataVersion?: number;

  constructor(
    home: string,
    private readonly lock: WindowLock,
    private readonly report: (report: Report) => void,
  ) {
    this.path = join(home, 'sessions.db');
  }

  use<T>(work: (db: Database) => T): T {
    try {
      return work(this.open());
    } catch (error) {
      if (isDamage(error)) this.recoverInTurn();
      else if (!this.db?.moved) throw error;
      return work(this.open());
    }
  }

  close(): void {
    clearImmediate(this.nextLook);
    this.db?.close();
    this.watcher?.close();
    this.db = this.watcher = this.nextLook = undefined;
  }

  private open(): Database {
    if (this.db && !this.db.moved) return this.db;
    this.close();
    this.lock.acquire();
    const db = (this.db = new Database(this.path));
    try {
      db.prepare();
    } catch (error) {
      // `recover` needs it, to tell whether the damaged file is still the one in place.
      if (!isDamage(error)) this.close();
      throw error;
    }
    this.watchFile();
    this.dataVersion = db.number('PRAGMA data_version');
    return db;
  }

  /** Every window meets the same damage, and the second must not set aside what the first has rescued. */
  private recoverInTurn(): void {
    const turn = lockFile(`${this.path}-recovery`);
    try {
      this.recover();
    } finally {
      turn.close();
    }
  }

  private recover(): void {
    const anotherWindowDid = this.db?.moved;
    this.close();
    if (anotherWindowDid) return;
    const aside = setAside(this.path);
    const recovered = salvage(aside, this.open());
    const title = 'Muster’s history was damaged, and has been set aside.';
    const detail = `Sessions recovered from it: ${recovered}. The damaged file is kept as ${aside}.`;
    this.report({ type: 'notice', notice: { severity: 'warning', title, detail } });
  }

  private watchFile(): void {
    try {
      this.watcher = watch(this.path, () => (this.nextLook ??= setImmediate(() => this.look())));
      this.watcher.on('error', (error) => this.cannotWatch(error));
    } catch (error) {
      this.cannotWatch(error);
    }
  }

  /** The file also changes by this window's writes; `data_version` counts only those of others. */
  private look(): void {
    this.nextLook = undefined;
    try {
      // A file that has gone is made anew only when it is needed: someone may be removing the whole folder.
      if (!this.db || this.db.moved) return;
      const before = this.dataVersion;
      this.dataVersion = this.db.number('PRAGMA data_version');
      if (this.dataVersion !== before) this.changedElsewhere.fire();
    } catch (error) {
      this.cannotWatch(error);
    }
  }

  private cannotWatch(error: unknown): void {
    this.report({ type: 'warning', message: `Cannot see what other windows store: ${messageOf(error)}` });
  }
}
