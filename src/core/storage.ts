import type { IndexedItem, Item } from './items';
import type { Disposable } from './lifecycle';
import type { SessionRecord, SessionSummary } from './state';

export interface StoredSession {
  record: SessionRecord;
  /** How many items it has. */
  total: number;
  /** The last of them. */
  tail: Item[];
  /** Another window that is still alive owns it. */
  foreign: boolean;
}

export interface SessionQuery {
  /** Values of `SessionSummary.folder`. All, if absent. */
  folders?: string[];
  open?: boolean;
  offset?: number;
  limit?: number;
}

export interface SearchHit {
  session: SessionSummary;
  index: number;
  excerpt: string;
}

/** Calls take effect in the order in which they were made. */
export interface SessionStore {
  /**
   * Writes the record and these items in one transaction; a new session is this window's.
   * Resolves to false, having written nothing, if another window has taken the session.
   * An id stands for the record as it is stored, and gives false unless this window holds such a session.
   */
  save(record: SessionRecord | string, items: IndexedItem[]): Promise<boolean>;
  /** Saves a new session whose items are the first `count` of another's. */
  copy(fromId: string, record: SessionRecord, count: number): Promise<void>;
  /** With `claim`, this window becomes the owner unless the session is foreign. */
  load(id: string, options: { tail: number; claim: boolean }): Promise<StoredSession | undefined>;
  /** From `from` up to, and not including, `to`. */
  items(id: string, from: number, to: number): Promise<Item[]>;
  release(id: string): Promise<void>;
  /** Asks the owner to let go, waits a few seconds for that, and makes this window the owner either way. */
  takeOver(id: string): Promise<void>;
  /** Another window asks for a session. It is handed over when `letGo` resolves. */
  onWanted(letGo: (id: string) => Promise<void>): Disposable;
  /** Another window has written something. */
  watch(listener: () => void): Disposable;
  /** Pinned first, then the most recently updated. */
  list(query: SessionQuery): Promise<SessionSummary[]>;
  search(text: string, query?: SessionQuery): Promise<SearchHit[]>;
  /** The items of one session that hold `text`, in any letter case, each with how often. */
  find(id: string, text: string): Promise<[index: number, count: number][]>;
  delete(id: string): Promise<void>;
  close(): Promise<void>;
}
