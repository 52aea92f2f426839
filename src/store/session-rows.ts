import type { IndexedItem, Item } from '../core/items';
import { titleOf, type SessionRecord, type SessionSummary } from '../core/state';
import type { SessionQuery } from '../core/storage';
import type { Database } from './database';
import { keyOf, keysOf, placeOf } from './schema';
import { fold } from './tokens';

export interface Ownership {
  num: number;
  /** The only window that may write. It stays so after a release, until another window claims the session. */
  owner: string;
  held: 0 | 1;
  wantedBy: string | null;
}

type Details = Omit<SessionRecord, keyof SessionSummary>;

/** Stands where an item went with a damaged or removed database, so that the others keep their indexes. */
const LOST: Item = { kind: 'notice', severity: 'warning', title: 'This part of the conversation was lost.' };

const SUMMARY_FIELDS: Record<keyof SessionSummary, true> = {
  id: true,
  providerId: true,
  providerName: true,
  way: true,
  cwd: true,
  folder: true,
  name: true,
  agentTitle: true,
  opening: true,
  number: true,
  createdAt: true,
  updatedAt: true,
  pinned: true,
  open: true,
  agentSessionId: true,
};

/** A list reads only summaries, and the details (a draft may hold images) are not written again for every chunk. */
const partJson = (record: SessionRecord, summary: boolean): string =>
  JSON.stringify(Object.fromEntries(Object.entries(record).filter(([field]) => field in SUMMARY_FIELDS === summary)));

export const ownershipOf = (db: Database, id: string) =>
  db.get<Ownership>('SELECT num, owner, held, wanted_by AS wantedBy FROM sessions WHERE id = ?', id);

export function setOwner(db: Database, id: string, owner: string, held: boolean): void {
  db.run('UPDATE sessions SET owner = ?, held = ?, wanted_by = NULL WHERE id = ?', owner, Number(held), id);
}

export const wasDeleted = (db: Database, id: string): boolean =>
  Boolean(db.get('SELECT 1 FROM deleted WHERE id = ?', id));

/** Gives the session's number, which is new if `num` is absent, and whether its summary changed. */
export function writeRecord(db: Database, record: SessionRecord, owner: string, num?: number) {
  const { id, folder, open, pinned, updatedAt } = record;
  const title = fold(titleOf(record).normalize());
  const columns = [folder, open ? 1 : 0, pinned ? 1 : 0, updatedAt, title, partJson(record, true)];
  const insert = `INSERT INTO sessions (folder, open, pinned, updated_at, title, summary, id, owner, held)
                  VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)`;
  const update = `UPDATE sessions SET (folder, open, pinned, updated_at, title, summary, held) = (?1, ?2, ?3, ?4, ?5, ?6, 1)
                  WHERE num = ?7 AND NOT (held AND summary = ?6)`;
  const changes = num === undefined ? db.run(insert, ...columns, id, owner) : db.run(update, ...columns, num);
  num ??= db.number('SELECT last_insert_rowid()')!;
  const details =
    'INSERT INTO details VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body';
  db.run(details, num, partJson(record, false));
  return { num, summaryChanged: changes > 0 };
}

export function readSummary(db: Database, num: number): SessionSummary {
  return JSON.parse(
    db.get<{ summary: string }>('SELECT summary FROM sessions WHERE num = ?', num)!.summary,
  ) as SessionSummary;
}

export function readDetails(db: Database, num: number): Details {
  return JSON.parse(db.get<{ body: string }>('SELECT body FROM details WHERE num = ?', num)!.body) as Details;
}

export function writeItems(db: Database, num: number, items: IndexedItem[]): void {
  for (const [index, item] of items) {
    const key = keyOf(num, index);
    db.run('INSERT INTO items VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body', key, JSON.stringify(item));
    db.run('INSERT OR IGNORE INTO unindexed VALUES (?)', key);
  }
}

export function copyItems(db: Database, fromNum: number, toNum: number, count: number): void {
  const [from, to] = [keyOf(fromNum, 0), keyOf(toNum, 0)];
  db.run(
    'INSERT INTO items SELECT key + ?, body FROM items WHERE key >= ? AND key < ?',
    to - from,
    from,
    keyOf(fromNum, count),
  );
  db.run('INSERT INTO unindexed SELECT key FROM items WHERE key >= ? AND key < ?', ...keysOf(toNum));
}

export function countItems(db: Database, num: number): number {
  const last = db.number('SELECT max(key) FROM items WHERE key >= ? AND key < ?', ...keysOf(num));
  return last === undefined ? 0 : placeOf(last)[1] + 1;
}

export function* storedItems(db: Database, num: number, from = 0, to = Infinity): Generator<IndexedItem> {
  const sql = 'SELECT key, body FROM items WHERE key >= ? AND key < ? ORDER BY key';
  for (const { key, body } of db.each<{ key: number; body: string }>(sql, keyOf(num, from), keyOf(num, to))) {
    yield [placeOf(key)[1], JSON.parse(body) as Item];
  }
}

export function readItems(db: Database, num: number, from: number, to: number): Item[] {
  const start = Math.max(from, 0);
  const items = Array.from({ length: Math.min(to, countItems(db, num)) - start }, () => LOST);
  for (const [index, item] of storedItems(db, num, start, to)) items[index - start] = item;
  return items;
}

/** The rows of `sessions` that a query asks for, in its order. Its values are `filterValues`. */
export const FILTERED_SESSIONS = `
  FROM sessions WHERE (?1 IS NULL OR folder IN (SELECT value FROM json_each(?1))) AND (?2 IS NULL OR open = ?2)
  ORDER BY pinned DESC, updated_at DESC, num DESC`;

export const filterValues = ({ folders, open }: SessionQuery) => [
  folders ? JSON.stringify(folders) : null,
  open === undefined ? null : Number(open),
];

export function listSessions(db: Database, query: SessionQuery): SessionSummary[] {
  const { limit = -1, offset = 0 } = query;
  return db
    .all<{ summary: string }>(
      `SELECT summary ${FILTERED_SESSIONS} LIMIT ?3 OFFSET ?4`,
      ...filterValues(query),
      limit,
      offset,
    )
    .map(({ summary }) => JSON.parse(summary) as SessionSummary);
}

/** Its id is remembered, so that a late save cannot bring it back. */
export function deleteSession(db: Database, id: string, num: number): void {
  const keys = keysOf(num);
  const indexed = db.run(
    'DELETE FROM search_index WHERE rowid IN (SELECT key FROM items WHERE key >= ? AND key < ?)',
    ...keys,
  );
  db.run('DELETE FROM unindexed WHERE key >= ? AND key < ?', ...keys);
  db.run('DELETE FROM items WHERE key >= ? AND key < ?', ...keys);
  db.run('DELETE FROM details WHERE num = ?', num);
  db.run('DELETE FROM sessions WHERE num = ?', num);
  db.run('INSERT OR REPLACE INTO deleted VALUES (?, ?)', id, indexed ? 0 : 1);
}
