/**
 * The script at index N takes a database from version N to N + 1. A released one is never edited.
 * A change to `tokens.ts` or `item-text.ts` needs one that empties `search_index` and fills `unindexed`.
 * A new kind of item needs one too, if only an empty one, so that an older Muster leaves the file alone.
 */
export const MIGRATIONS = [
  `CREATE TABLE sessions (
     num INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     folder TEXT NOT NULL,
     open INTEGER NOT NULL,
     pinned INTEGER NOT NULL,
     updated_at INTEGER NOT NULL,
     title TEXT NOT NULL,
     owner TEXT NOT NULL,
     held INTEGER NOT NULL,
     wanted_by TEXT,
     summary TEXT NOT NULL
   );
   CREATE INDEX wanted_sessions ON sessions (wanted_by) WHERE wanted_by IS NOT NULL;
   CREATE TABLE details (num INTEGER PRIMARY KEY, body TEXT NOT NULL);
   CREATE TABLE items (key INTEGER PRIMARY KEY, body TEXT NOT NULL);
   CREATE TABLE unindexed (key INTEGER PRIMARY KEY);
   CREATE TABLE deleted (id TEXT PRIMARY KEY, scrubbed INTEGER NOT NULL) WITHOUT ROWID;
   CREATE VIRTUAL TABLE search_index USING fts5 (
     tokens, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii', prefix = '1 2'
   );`,
];

/** An item's key is its session's number times this, plus its index, so a session is one range of keys. */
export const KEYS_PER_SESSION = 2 ** 24;

/** Every key is then an integer that JavaScript holds exactly. */
export const MAX_SESSIONS = 2 ** 53 / KEYS_PER_SESSION;

export const keyOf = (num: number, index: number): number =>
  num * KEYS_PER_SESSION + Math.min(Math.max(index, 0), KEYS_PER_SESSION);

export const keysOf = (num: number): [from: number, to: number] => [keyOf(num, 0), keyOf(num + 1, 0)];

export const placeOf = (key: number): [num: number, index: number] => [
  Math.floor(key / KEYS_PER_SESSION),
  key % KEYS_PER_SESSION,
];
