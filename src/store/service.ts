import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf, type Notice } from '../core/notice';
import type { SessionRecord } from '../core/state';
import type { SessionQuery, StoredSession } from '../core/storage';
import { Connection } from './connection';
import type { Database } from './database';
import { explain, isBusy, isFull } from './failures';
import type { Operations, Report, Save, WorkerOptions } from './messages';
import { find, search } from './search';
import { indexStep, scrubStep } from './search-index';
import * as rows from './session-rows';
import { WindowLock } from './window-lock';

/** Items that have not changed for this long are indexed. Longer than the pauses within a reply. */
const SETTLE_MS = 10_000;
/** SQLite's lock is not fair: another window waiting for it gets a turn only if long work rests now and then. */
const WORK_MS = 500;
const REST_MS = 110;

type Service = {
  [Method in keyof Operations]: (
    ...args: Parameters<Operations[Method]>
  ) => ReturnType<Operations[Method]> | Awaited<ReturnType<Operations[Method]>>;
};

/** The store's operations, as its worker runs them. Each has taken effect by its first `await`. */
export class StoreService implements Service {
  private readonly lock: WindowLock;
  private readonly connection: Connection;
  /** Sessions that this window has been asked for and has not yet let go. */
  private readonly asked = new Set<string>();
  /** Sessions whose claim could not be written, as on a full disk, each with the owner that it had. */
  private readonly owedClaims = new Map<string, string>();
  private readonly settled = setTimeout(() => void this.tidy(), SETTLE_MS);
  private closed = false;

  constructor(
    private readonly options: WorkerOptions,
    private readonly report: (report: Report) => void,
  ) {
    this.lock = new WindowLock(join(options.home, 'locks'), options.windowId);
    this.connection = new Connection(options.home, this.lock, report);
    this.connection.changedElsewhere.on(() => {
      report({ type: 'changed' });
      const sql = 'SELECT id FROM sessions WHERE wanted_by IS NOT NULL AND owner = ?';
      for (const { id } of this.read((db) => db.all<{ id: string }>(sql, this.lock.id))) this.askFor(id);
    });
  }

  saveAll(saves: Save[]): (boolean | Notice)[] {
    this.settled.refresh();
    try {
      return this.write((db) => saves.map((save) => this.save(db, save)));
    } catch (error) {
      // One that is too large for the free space must not hold back the others. A lock would make each wait again.
      if (saves.length === 1 || isBusy(error)) return saves.map(() => explain(error));
      return saves.flatMap((save) => this.saveAll([save]));
    }
  }

  copy(fromId: string, record: SessionRecord, count: number): void {
    this.settled.refresh();
    this.write((db) => {
      const source = rows.ownershipOf(db, fromId);
      if (!source) throw new Failure('The session to copy is no longer in the history.');
      if (!rows.ownershipOf(db, record.id)) rows.copyItems(db, source.num, this.writeRecord(db, record), count);
    });
  }

  load(id: string, { tail, claim }: { tail: number; claim: boolean }): StoredSession | undefined {
    const load = (db: Database, take: (known: rows.Ownership) => void) => {
      const known = rows.ownershipOf(db, id);
      if (!known) return undefined;
      const { num } = known;
      const foreign = this.isForeign(known);
      const mine = known.owner === this.lock.id && known.held;
      if (claim && !foreign && !mine) take(known);
      const total = rows.countItems(db, num);
      const record = { ...rows.readSummary(db, num), ...rows.readDetails(db, num) };
      return { record, total, tail: rows.readItems(db, num, total - tail, total), foreign };
    };
    if (!claim) return this.read((db) => load(db, () => {}));
    try {
      return this.write((db) => load(db, () => rows.setOwner(db, id, this.lock.id, true)));
    } catch (error) {
      if (!isFull(error)) throw error;
      return this.read((db) => load(db, ({ owner }) => this.owedClaims.set(id, owner)));
    }
  }

  items(id: string, from: number, to: number) {
    return this.readSession(id, (db, num) => rows.readItems(db, num, from, to));
  }

  /** A window that has asked for the session gets it in the same step, so that no third can come between. */
  release(id: string): void {
    this.asked.delete(id);
    this.owedClaims.delete(id);
    this.write((db) => {
      const known = rows.ownershipOf(db, id);
      if (known?.owner === this.lock.id) rows.setOwner(db, id, known.wantedBy ?? known.owner, known.wantedBy !== null);
    });
  }

  async takeOver(id: string): Promise<void> {
    const isForeign = (db: Database) => this.isForeign(rows.ownershipOf(db, id));
    const mustAsk = this.write(
      (db) => isForeign(db) && db.run('UPDATE sessions SET wanted_by = ? WHERE id = ?', this.lock.id, id),
    );
    if (mustAsk) await this.untilChange(() => !this.read(isForeign));
    this.write((db) => rows.setOwner(db, id, this.lock.id, true));
  }

  list(query: SessionQuery) {
    return this.read((db) => rows.listSessions(db, query));
  }

  async search(text: string, query?: SessionQuery) {
    // On a full disk, what has been indexed can still be found.
    await this.repeat(indexStep).catch((error) => this.warn(error));
    return this.read((db) => search(db, text, query));
  }

  find(id: string, text: string) {
    return this.readSession(id, (db, num) => find(db, num, text));
  }

  async delete(id: string): Promise<void> {
    this.write((db) => {
      const known = rows.ownershipOf(db, id);
      if (this.isForeign(known)) {
        throw new Failure('This session is open in another window.', {
          detail: 'Close it there, or take it over first.',
        });
      }
      if (known) rows.deleteSession(db, id, known.num);
    });
    this.report({ type: 'listed' });
    await this.repeat(scrubStep);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.settled);
    this.connection.close();
    this.lock.release();
  }

  private save(db: Database, [record, items]: Save): boolean {
    const id = typeof record === 'string' ? record : record.id;
    const known = this.settleClaim(db, id);
    if (known ? known.owner !== this.lock.id : rows.wasDeleted(db, id)) return false;
    // A request from another host raises no file event, so it is noticed here.
    if (known?.wantedBy) this.askFor(id);
    if (typeof record !== 'string') rows.writeItems(db, this.writeRecord(db, record, known?.num), items);
    else if (known?.held) rows.writeItems(db, known.num, items);
    else return false;
    return true;
  }

  private writeRecord(db: Database, record: SessionRecord, known?: number): number {
    const { num, summaryChanged } = rows.writeRecord(db, record, this.lock.id, known);
    if (summaryChanged) this.report({ type: 'listed' });
    return num;
  }

  /** Who owns a session, once this window has made the claim that it owes, unless another has come first. */
  private settleClaim(db: Database, id: string): rows.Ownership | undefined {
    const known = rows.ownershipOf(db, id);
    if (!known || known.owner !== this.owedClaims.get(id) || this.isForeign(known)) return known;
    rows.setOwner(db, id, this.lock.id, true);
    return rows.ownershipOf(db, id);
  }

  private isForeign(known?: rows.Ownership): boolean {
    return known !== undefined && known.held === 1 && known.owner !== this.lock.id && this.lock.isAlive(known.owner);
  }

  private askFor(sessionId: string): void {
    if (!this.asked.has(sessionId)) this.report({ type: 'wanted', sessionId });
    this.asked.add(sessionId);
  }

  private untilChange(done: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timeout);
        listening.dispose();
        resolve();
      };
      const timeout = setTimeout(finish, this.options.handOverMs);
      const listening = this.connection.changedElsewhere.on(() => done() && finish());
    });
  }

  /** Also finishes what a window that was closed too soon left undone. */
  private async tidy(): Promise<void> {
    await this.repeat((db) => scrubStep(db) || indexStep(db)).catch((error) => this.warn(error));
  }

  /** Other calls run between the steps. */
  private async repeat(step: (db: Database) => boolean): Promise<void> {
    for (let restAt = Date.now() + WORK_MS; this.use(step); await nextTurn()) {
      if (Date.now() < restAt) continue;
      await sleep(REST_MS);
      restAt = Date.now() + WORK_MS;
    }
  }

  private warn(error: unknown): void {
    this.report({ type: 'warning', message: `Could not update the search index: ${messageOf(error)}` });
  }

  private readSession<T>(id: string, work: (db: Database, num: number) => T[]): T[] {
    return this.read((db) => {
      const known = rows.ownershipOf(db, id);
      return known ? work(db, known.num) : [];
    });
  }

  private read<T>(work: (db: Database) => T): T {
    return this.use((db) => db.read(() => work(db)));
  }

  private write<T>(work: (db: Database) => T): T {
    return this.use((db) => db.write(() => work(db)));
  }

  private use<T>(work: (db: Database) => T): T {
    if (this.closed) throw new Failure('The history is closed.');
    return this.connection.use(work);
  }
}
