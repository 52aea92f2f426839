import type { Item } from '../core/items';
import { isRewound, titleOf, type SessionRecord } from '../core/state';
import type { SearchHit, SessionQuery } from '../core/storage';
import type { Database } from './database';
import { itemText } from './item-text';
import { keyOf, placeOf } from './schema';
import { FILTERED_SESSIONS, filterValues, readDetails, readSummary, storedItems } from './session-rows';
import { fold, matchQuery, wordsOf } from './tokens';

/** More than anyone scrolls through before typing another letter. */
const DEFAULT_HITS = 60;
/** So that one long session cannot fill the list. Find within the chat has the rest. */
const HITS_PER_SESSION = 3;
/** A hit near the start of one line of a picker. */
const EXCERPT_BEFORE = 30;
const EXCERPT_CHARS = 160;

function excerptAt(text: string, at: number): string {
  const from = Math.max(0, at - EXCERPT_BEFORE);
  const to = from + EXCERPT_CHARS;
  // The cuts may split a surrogate pair.
  const line = text
    .slice(from, to)
    .replace(/\p{Cs}/gu, '')
    .replace(/[\s\p{Cc}]+/gu, ' ');
  return `${from ? '…' : ''}${line.trim()}${to < text.length ? '…' : ''}`;
}

/** The excerpt of an item that holds every word: around the words side by side, if it has them so. */
function matchItem(db: Database, key: number, words: string[]): string | undefined {
  const row = db.get<{ body: string }>('SELECT body FROM items WHERE key = ?', key);
  const text = row ? itemText(JSON.parse(row.body) as Item) : '';
  const folded = fold(text);
  if (!words.every((word) => folded.includes(word))) return undefined;
  const phrase = folded.indexOf(words.join(' '));
  return excerptAt(text, phrase < 0 ? folded.indexOf(words[0]!) : phrase);
}

/** Newest session first. It leaves a session as soon as that has enough hits, so a common word costs no more than a rare one. */
function* itemHits(db: Database, words: string[], wanted: Set<number>): Generator<SearchHit> {
  const sql = 'SELECT rowid AS key FROM search_index WHERE search_index MATCH ? AND rowid < ? ORDER BY rowid DESC';
  const match = matchQuery(words);
  let current: { num: number; hits: number; details?: Pick<SessionRecord, 'rewound'> } | undefined;
  for (let below: number | undefined = Number.MAX_SAFE_INTEGER; below !== undefined;) {
    const candidates = db.each<{ key: number }>(sql, match, BigInt(below));
    below = undefined;
    for (const { key } of candidates) {
      const [num, index] = placeOf(key);
      if (!wanted.has(num)) {
        below = keyOf([...wanted].reduce((next, other) => (other < num && other > next ? other : next), 0) + 1, 0);
        break;
      }
      const excerpt = matchItem(db, key, words);
      if (excerpt === undefined) continue;
      if (current?.num !== num) current = { num, hits: 0 };
      if (isRewound((current.details ??= readDetails(db, num)), index)) continue;
      yield { session: readSummary(db, num), index, excerpt };
      if (++current.hits < HITS_PER_SESSION) continue;
      below = keyOf(num, 0);
      break;
    }
  }
}

/** Sessions whose title holds every word come first, as hits on their first item. */
export function search(db: Database, text: string, query: SessionQuery = {}): SearchHit[] {
  const words = wordsOf(text.normalize());
  if (!words.length) return [];
  const { offset = 0, limit = DEFAULT_HITS } = query;
  const enough = offset + limit;
  const sessions = db.all<{ num: number; title: string }>(
    `SELECT num, title ${FILTERED_SESSIONS}`,
    ...filterValues(query),
  );
  const hits = new Map<string, SearchHit>();
  for (const { num } of sessions.filter(({ title }) => words.every((word) => title.includes(word))).slice(0, enough)) {
    const session = readSummary(db, num);
    hits.set(`${session.id} 0`, { session, index: 0, excerpt: titleOf(session) });
  }
  for (const hit of itemHits(db, words, new Set(sessions.map(({ num }) => num)))) {
    if (hits.size >= enough) break;
    hits.set(`${hit.session.id} ${hit.index}`, hit);
  }
  return [...hits.values()].slice(offset);
}

export function find(db: Database, num: number, text: string): [index: number, count: number][] {
  const needle = fold(text.normalize());
  if (!needle) return [];
  const details = readDetails(db, num);
  const found: [number, number][] = [];
  for (const [index, item] of storedItems(db, num)) {
    const count = fold(itemText(item)).split(needle).length - 1;
    if (count && !isRewound(details, index)) found.push([index, count]);
  }
  return found;
}
