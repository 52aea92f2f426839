import { existsSync, renameSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import type { Item } from '../core/items';
import { Failure, messageOf } from '../core/notice';
import type { SessionRecord } from '../core/state';
import type { Database } from './database';
import { keysOf, placeOf } from './schema';
import { ownershipOf, setOwner, storedItems, writeItems, writeRecord } from './session-rows';

type SessionRow = { num: number; owner: string; held: number; summary: string };

/** A transcript is worth keeping without its draft and options. */
const NO_DETAILS = { options: [], commands: [], plans: [], queue: [], inTurn: false, unread: false };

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

function salvageSession(damaged: DatabaseSync, db: Database, { num, owner, held, summary }: SessionRow): void {
  const record = { ...JSON.parse(summary), ...NO_DETAILS } as SessionRecord;
  asFarAsReadable(() => {
    const details = damaged.prepare('SELECT body FROM details WHERE num = ?').get(num)?.body as string;
    Object.assign(record, JSON.parse(details));
  });
  const items = new Map<number, Item>();
  // From both ends, so that a bad page costs only the items on it.
  for (const direction of ['ASC', 'DESC']) {
    asFarAsReadable(() => {
      const sql = damaged.prepare(`SELECT key, body FROM items WHERE key >= ? AND key < ? ORDER BY key ${direction}`);
      for (const { key, body } of sql.iterate(...keysOf(num))) {
        const [, index] = placeOf(key as number);
        if (items.has(index)) break;
        asFarAsReadable(() => items.set(index, JSON.parse(body as string) as Item));
      }
    });
  }
  // Its owner may have saved to the new database already, and what it saved is newer.
  const known = ownershipOf(db, record.id);
  if (known) for (const [index] of storedItems(db, known.num)) items.delete(index);
  writeItems(db, (known ?? writeRecord(db, record, owner)).num, [...items]);
  if (!known) setOwner(db, record.id, owner, Boolean(held));
}

/** Copies what can still be read into a new database, and gives the number of sessions. */
export function salvage(damagedPath: string, db: Database): number {
  asFarAsReadable(() => {
    using damaged = new DatabaseSync(damagedPath, { readOnly: true });
    const rows = new Map<number, SessionRow>();
    for (const direction of ['ASC', 'DESC']) {
      asFarAsReadable(() => {
        const sql = damaged.prepare(`SELECT num, owner, held, summary FROM sessions ORDER BY num ${direction}`);
        for (const row of sql.iterate() as Iterable<SessionRow>) rows.set(row.num, row);
      });
    }
    db.write(() => {
      for (const row of [...rows.values()].sort((a, b) => a.num - b.num)) {
        asFarAsReadable(() => salvageSession(damaged, db, row));
      }
    });
  });
  return db.number('SELECT count(*) FROM sessions') ?? 0;
}
