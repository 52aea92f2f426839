import { join } from 'node:path';
import { Failure, messageOf } from '../core/notice';
import { readText, writePrivate } from '../system/files';
import type { Step } from './apply';
import type { TurnFile } from './attribute';
import type { ObjectStore } from './object-store';

export const DAY_MS = 24 * 60 * 60 * 1000;
/** Nobody rewinds further back than this, and every turn that is kept holds its files' old versions on disk. */
export const KEEP_MS = 30 * DAY_MS;
const MAX_TURNS = 200;
const MAX_UNDOS = 100;

export interface Turn {
  /** Of the prompt or checkpoint that began it. */
  index: number;
  at: number;
  files: TurnFile[];
  undone?: boolean;
}

/** All that Redo needs. */
export interface Undo {
  /** What was undone, such as "the last turn". */
  label: string;
  at: number;
  steps: Step[];
  /** What awaited review of the affected files, before and after. */
  pending: [was: TurnFile[], became: TurnFile[]];
  turns: number[];
  /** What the caller needs in order to bring the conversation back. */
  conversation?: unknown;
}

/** What is stored of one session's review. Pruning keeps every object that is named in it. */
export interface Ledger {
  turns: Turn[];
  /** Awaits review: `after` is the file as the agent left it, and `before` is that without the open hunks. */
  pending: TurnFile[];
  undos: Undo[];
  /** Turns up to this index are no longer kept. */
  prunedThrough?: number;
}

export const sessionsFolder = (store: ObjectStore): string => join(store.path, 'sessions');

export const ledgerFile = (store: ObjectStore, sessionId: string): string =>
  join(sessionsFolder(store), `${sessionId}.json`);

export async function readRecord<T>(file: string): Promise<T | undefined> {
  const text = await readText(file);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch (error) {
    throw new Failure(`${file} is damaged.`, { detail: `${messageOf(error)}. Delete it to start afresh.` });
  }
}

export const readLedger = async (file: string): Promise<Ledger> =>
  (await readRecord<Ledger>(file)) ?? { turns: [], pending: [], undos: [] };

export function writeLedger(file: string, ledger: Ledger, now = Date.now()): Promise<void> {
  const stale = ledger.turns.findLastIndex(({ at }, i, all) => now - at > KEEP_MS || i < all.length - MAX_TURNS);
  ledger.prunedThrough = ledger.turns.splice(0, stale + 1).at(-1)?.index ?? ledger.prunedThrough;
  ledger.undos = ledger.undos.filter(({ at }) => now - at <= KEEP_MS).slice(-MAX_UNDOS);
  return writePrivate(file, JSON.stringify(ledger));
}
