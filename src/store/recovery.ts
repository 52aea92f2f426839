import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import type { Item } from '../core/items';
import { Failure, messageOf } from '../core/notice';
import { blankDetails, type SessionRecord, type SessionSummary } from '../core/state';
import type { Database } from './database';
import { keysOf, MAX_SESSIONS, placeOf } from './schema';
import { ownershipOf, setOwner, storedItems, writeItems, writeRecord } from './session-rows';

type SessionRow = { key: number; owner: string; held: number; summary: string };

/** The first 25 misses step one key at a time, which clears a page. About 200 cross all the keys of a session. */
const FIRST_STRIDE = 0.09;
const STRIDE_GROWTH = 1.1;

/** Renames a damaged database, with its journal, and gives its new path. */
export function setAside(path: string): string {
  const aside = path.replace(/\.db$/, `.damaged-${new Date().toISOString().replace(/[:.]/g, '-')}.db`);
  try {
    if (existsSync(`${path}-journal`)) renameSync(`${path}-journal`, `${aside}-journal`);
    renameSync(path, aside);
  } catch (error) {
    throw new Failure('The history is damaged, and could not be set aside.', {
      detail: `Close other windows and reload this one. ${messageOf(error)}`,
    });
  }
  return aside;
}

/** Damage ends one piece of the rescue, and the next piece is tried. */
function asFarAsReadable(read: () => void): void {
  try {
    read();
  } catch {
    // The file that was set aside still has whatever this could not reach.
  }
}

/**
 * The rows whose key is from `from` up to `to`, by a query for that range in order of `key`.
 * It steps over a bad page, in longer strides the more it misses, and reads on behind it.
 */
function readableRows<Row extends { key: number }>(damaged: DatabaseSync, sql: string, from: number, to: number) {
  const rows: Row[] = [];
  for (let next = from, stride = FIRST_STRIDE; next < to; next += Math.ceil((stride *= STRIDE_GROWTH))) {
    asFarAsReadable(() => {
      const statement = damaged.prepare(sql);
      for (const row of statement.iterate(next, to) as Iterable<Row>) {
        if (row.key < next || row.key >= to) continue;
        rows.push(row);
        [next, stride] = [row.key + 1, FIRST_STRIDE];
      }
      next = to;
    });
  }
  return rows;
}

/** JSON that does not parse gives nothing. */
function parsed<Value>(json: string | undefined): Value | undefined {
  let value: Value | undefined;
  asFarAsReadable(() => (value = JSON.parse(json ?? '') as Value));
  return value;
}

/** A transcript is worth keeping when its title, folder and agent are lost. */
function standIn(damagedPath: string, num: number): SessionSummary {
  const [id, folder, now] = [randomUUID(), dirname(damagedPath), Date.now()];
  const unknown = { providerId: 'unknown', providerName: 'Unknown agent', way: 'chat', cwd: folder, folder } as const;
  return { ...unknown, id, name: `Recovered session ${num}`, number: num, createdAt: now, updatedAt: now, open: false };
}

function salvageSession(damaged: DatabaseSync, damagedPath: string, db: Database, num: number, row?: SessionRow): void {
  const bodies = (table: string, key: string, from: number, to: number) => {
    const sql = `SELECT ${key} AS key, body FROM ${table} WHERE ${key} >= ? AND ${key} < ? ORDER BY ${key}`;
    return readableRows<{ key: number; body: string }>(damaged, sql, from, to);
  };
  const items = new Map<number, Item>();
  for (const { key, body } of bodies('items', 'key', ...keysOf(num))) {
    const item = parsed<Item>(body);
    if (item) items.set(placeOf(key)[1], item);
  }
  const summary = parsed<SessionSummary>(row?.summary);
  if (!summary && !items.size) return;
  const details = parsed<object>(bodies('details', 'num', num, num + 1)[0]?.body);
  const record: SessionRecord = { ...blankDetails(), ...details, ...(summary ?? standIn(damagedPath, num)) };
  const owner = row?.owner ?? '';
  // Its owner may have saved to the new database already, and what it saved is newer.
  const known = ownershipOf(db, record.id);
  if (known) for (const [index] of storedItems(db, known.num)) items.delete(index);
  writeItems(db, (known ?? writeRecord(db, record, owner)).num, [...items]);
  if (!known) setOwner(db, record.id, owner, Boolean(row?.held));
}

/** Copies what can still be read into a new database, and gives the number of sessions. */
export function salvage(damagedPath: string, db: Database): number {
  asFarAsReadable(() => {
    using damaged = new DatabaseSync(damagedPath, { readOnly: true });
    // Without this, SQLite refuses the whole of a file that has lost its end.
    damaged.exec('PRAGMA writable_schema = ON');
    const byNumber = (columns: string, table: string) => {
      const sql = `SELECT num AS key ${columns} FROM ${table} WHERE num >= ? AND num < ? ORDER BY num`;
      return readableRows<SessionRow>(damaged, sql, 0, MAX_SESSIONS).map((row) => [row.key, row] as const);
    };
    const rows = new Map(byNumber(', owner, held, summary', 'sessions'));
    // `details` has a row for each session too, so it names those whose own row is lost.
    const nums = new Set([...rows.keys(), ...byNumber('', 'details').map(([num]) => num)]);
    db.write(() => {
      for (const num of [...nums].sort((a, b) => a - b)) {
        asFarAsReadable(() => salvageSession(damaged, damagedPath, db, num, rows.get(num)));
      }
    });
  });
  return db.number('SELECT count(*) FROM sessions') ?? 0;
}
