import type { Item } from '../core/items';
import type { Database } from './database';
import { itemText } from './item-text';
import { indexTokens } from './tokens';

// Each step holds the write lock for about a tenth of a second, so saves from every window get in between.
const INDEX_STEP_CHARS = 400_000;
const SCRUB_STEP_PAGES = 200;

/** Indexes some of the items that were saved since, and says whether there were any. */
export function indexStep(db: Database): boolean {
  if (!db.read(() => db.get('SELECT 1 FROM unindexed'))) return false;
  db.write(() => {
    let chars = 0;
    let last = Infinity;
    const sql = 'SELECT key, body FROM unindexed CROSS JOIN items USING (key) ORDER BY unindexed.key';
    const batch: [key: number, tokens: string][] = [];
    for (const { key, body } of db.each<{ key: number; body: string }>(sql)) {
      batch.push([key, indexTokens(itemText(JSON.parse(body) as Item))]);
      if ((chars += body.length) < INDEX_STEP_CHARS) continue;
      last = key;
      break;
    }
    for (const [key] of batch) db.run('DELETE FROM search_index WHERE rowid = ?', BigInt(key));
    for (const [key, tokens] of batch)
      db.run('INSERT INTO search_index (rowid, tokens) VALUES (?, ?)', BigInt(key), tokens);
    db.run('DELETE FROM unindexed WHERE key <= ?', last);
  });
  return true;
}

/**
 * FTS5 only marks deleted rows, and their tokens stay until the index is written anew.
 * Does some of that, if a deleted session still needs it, and says whether one did.
 */
export function scrubStep(db: Database): boolean {
  if (!db.read(() => db.get('SELECT 1 FROM deleted WHERE NOT scrubbed'))) return false;
  db.write(() => {
    const changes = () => db.number('SELECT total_changes()') ?? 0;
    const before = changes();
    db.run(`INSERT INTO search_index (search_index, rank) VALUES ('merge', ${-SCRUB_STEP_PAGES})`);
    // FTS5's documented sign that nothing was left to merge.
    if (changes() - before < 2) db.run('UPDATE deleted SET scrubbed = 1 WHERE NOT scrubbed');
  });
  return true;
}
