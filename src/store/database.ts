import { statSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { Failure } from '../core/notice';
import { createPrivateFile } from './private-file';
import { MIGRATIONS } from './schema';

/** Far longer than any one transaction of another window, also over a network. */
const BUSY_TIMEOUT_MS = 15_000;

const identityOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** One connection to the sessions file. */
export class Database {
  private readonly sqlite: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();
  private readonly identity: bigint | undefined;

  constructor(readonly path: string) {
    createPrivateFile(path);
    this.identity = identityOf(path);
    this.sqlite = new DatabaseSync(path);
    this.sqlite.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }

  /** Another window has set the file aside, or the user has removed it. */
  get moved(): boolean {
    return identityOf(this.path) !== this.identity;
  }

  /** Sets the connection up and brings the schema up to date. */
  prepare(migrations = MIGRATIONS): void {
    const outdated = this.version(migrations) < migrations.length;
    // WAL needs shared memory, which two hosts on one NFS home do not have. A rollback journal needs only locks.
    this.sqlite.exec(`PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = NORMAL;
                      PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY`);
    if (!outdated) return;
    this.transaction('IMMEDIATE', () => {
      for (const script of migrations.slice(this.version(migrations))) this.sqlite.exec(script);
      this.sqlite.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  read<T>(work: () => T): T {
    return this.transaction('DEFERRED', () => (this.version(), work()));
  }

  write<T>(work: () => T): T {
    return this.transaction('IMMEDIATE', () => (this.version(), work()));
  }

  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.statement(sql).run(...values).changes);
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  each<Row>(sql: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.statement(sql).iterate(...values) as Iterable<Row>;
  }

  /** The only column of the first row. */
  number(sql: string, ...values: SQLInputValue[]): number | undefined {
    return Object.values(this.get<Record<string, number | null>>(sql, ...values) ?? {})[0] ?? undefined;
  }

  close(): void {
    this.sqlite.close();
  }

  /** Asked in every transaction, since a newer Muster in another window may migrate the file at any time. */
  private version(migrations = MIGRATIONS): number {
    const version = this.number('PRAGMA user_version') ?? 0;
    if (version <= migrations.length) return version;
    throw new Failure('The history was written by a newer version of Muster.', {
      detail: `Update Muster and reload the window. ${this.path} has not been changed.`,
    });
  }

  private transaction<T>(kind: 'DEFERRED' | 'IMMEDIATE', work: () => T): T {
    this.run(`BEGIN ${kind}`);
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      if (this.sqlite.isTransaction) this.sqlite.exec('ROLLBACK');
      throw error;
    }
  }

  private statement(sql: string): StatementSync {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.sqlite.prepare(sql)));
    return statement;
  }
}
