import type { TranscriptEvent } from '../core/events';
import type { IndexedItem, Item, SubagentItem, ToolItem } from '../core/items';
import { Emitter } from '../core/lifecycle';
import type { SessionRecord } from '../core/state';
import type { SessionStore, StoredSession } from '../core/storage';
import { Transcript } from '../core/transcript';
import type { SaveClock } from './save-clock';

/** Items kept in memory: several screenfuls, and room for late updates to recent tool calls. */
export const HELD_ITEMS = 100;
/** A full disk is not worth asking five times a second. */
const RETRY_MS = 3000;

export interface ItemChange {
  index: number;
  /** Where new text starts, if that is all that changed. */
  appendedAt?: number;
}

export type SaveOutcome = { kind: 'saved' } | { kind: 'taken' } | { kind: 'failed'; error: unknown };

/** A session's transcript and record on their way to the store: the recent items in memory, the others read back. */
export class Journal {
  private transcript: Transcript;
  private unsaved = new Map<number, Item>();
  private dirty = false;
  private ended = false;
  private failed = false;
  private saving = Promise.resolve();
  private retry?: NodeJS.Timeout;
  private savedRecord?: SessionRecord;
  private readonly itemChanged = new Emitter<ItemChange>();
  readonly onItem = this.itemChanged.on;

  constructor(
    private readonly store: SessionStore,
    private readonly clock: SaveClock,
    stored: StoredSession,
    private readonly currentRecord: () => SessionRecord,
    private readonly report: (outcome: SaveOutcome) => void,
  ) {
    this.transcript = this.foldFrom(stored);
  }

  get total(): number {
    return this.transcript.total;
  }

  /** A command that the agent left running in the background, for one. */
  get hasRunningTool(): boolean {
    return this.transcript.items().some((item) => item.kind === 'tool' && item.stoppable);
  }

  /** The last write failed, so part of the session is in memory only. */
  get isBehind(): boolean {
    return this.failed;
  }

  /** An item that is still in memory. */
  recent(index: number): Item | undefined {
    return this.transcript.at(index);
  }

  tool(id: string): ToolItem | undefined {
    return this.transcript.tool(id);
  }

  subagent(id: string): SubagentItem | undefined {
    return this.transcript.subagent(id);
  }

  apply(event: TranscriptEvent): void {
    this.transcript.apply(event, Date.now());
  }

  endBackgroundWork(): void {
    this.transcript.endBackgroundWork();
  }

  /** From `from` up to, and not including, `to`. */
  async read(from: number, to: number): Promise<IndexedItem[]> {
    const start = Math.max(0, from);
    const indexes = Array.from({ length: Math.min(to, this.total) - start }, (_, offset) => start + offset);
    const before = indexes.map((index) => this.recent(index));
    const lastMissing = before.lastIndexOf(undefined);
    const stored =
      lastMissing < 0 ? [] : await this.store.items(this.currentRecord().id, start, start + lastMissing + 1);
    return indexes.flatMap((index, offset): IndexedItem[] => {
      const item = this.recent(index) ?? before[offset] ?? stored[offset];
      return item ? [[index, item]] : [];
    });
  }

  /** Takes what another window has written as the truth. */
  follow(stored: StoredSession): void {
    const old = this.transcript;
    this.transcript = this.foldFrom(stored);
    this.unsaved.clear();
    this.savedRecord = undefined;
    this.dirty = this.failed = false;
    stored.tail.forEach((item, offset) => {
      const index = stored.total - stored.tail.length + offset;
      if (JSON.stringify(old.at(index)) !== JSON.stringify(item)) this.itemChanged.fire({ index });
    });
  }

  /** There is something to save. What the user typed is `urgent`. */
  touch(urgent = false): void {
    this.dirty = true;
    if (!this.retry && !this.ended) this.clock.request(this, urgent);
  }

  /** Resolves when all so far has been written, or has failed to be. */
  save(): Promise<void> {
    return (this.saving = this.saving.then(() => this.write()));
  }

  async end(): Promise<void> {
    this.ended = true;
    this.clock.withdraw(this);
    clearTimeout(this.retry);
    await this.save();
  }

  private async write(): Promise<void> {
    if (!this.dirty) return;
    const { unsaved, total } = this;
    this.unsaved = new Map();
    this.dirty = false;
    try {
      const saved = await this.send([...unsaved]);
      const keepFrom = [...this.unsaved.keys()].reduce((a, b) => Math.min(a, b), total - HELD_ITEMS);
      if (saved) this.transcript.forgetBefore(keepFrom);
      this.failed = false;
      if (this.retry) this.tryAgain();
      this.report({ kind: saved ? 'saved' : 'taken' });
    } catch (error) {
      this.unsaved = new Map([...unsaved, ...this.unsaved]);
      this.dirty = this.failed = true;
      if (!this.ended) this.retry ??= setTimeout(() => this.tryAgain(), RETRY_MS);
      this.report({ kind: 'failed', error });
    }
  }

  /** A record may hold images, so it does not travel again with each chunk. */
  private async send(items: IndexedItem[]): Promise<boolean> {
    const record = this.currentRecord();
    const saved =
      (record === this.savedRecord && (await this.store.save(record.id, items))) ||
      (await this.store.save(record, items));
    this.savedRecord = saved ? record : undefined;
    return saved;
  }

  private tryAgain(): void {
    clearTimeout(this.retry);
    this.retry = undefined;
    if (this.dirty) this.touch();
  }

  private foldFrom({ total, tail }: StoredSession): Transcript {
    const keep = (index: number, item: Item, appendedAt?: number) => {
      this.unsaved.set(index, item);
      this.touch();
      this.itemChanged.fire({ index, appendedAt });
    };
    return new Transcript(keep, total, tail);
  }
}
