import type { IndexedItem } from '../core/items';
import type { Disposable } from '../core/lifecycle';
import { outline, outlineQueue } from '../core/outline';
import type { Patch, Snapshot } from '../core/protocol';
import type { SessionState } from '../core/state';
import type { ItemChange } from './journal';
import type { Session } from './session';
import { Throttle } from './throttle';

/** About 16 patches a second: text still flows, and each patch costs the editor a trip through three processes. */
const PATCH_MS = 60;
/** A screenful or two. A view that shows more asks for it. */
const SNAPSHOT_ITEMS = 30;
const PATCH_ITEMS = 16;

/** Keeps one view of a session current: a snapshot, then numbered patches. While paused it sends nothing and piles nothing up. */
export class Feed {
  private seq = 0;
  private sentState?: SessionState;
  private sentTotal = 0;
  /** Of the items that the view may hold, those that changed, each with where its new text starts if that is all. */
  private readonly changed = new Map<number, number | undefined>();
  /** The first words of a reply do not wait for the interval. */
  private awaitingReply = false;
  private viewing?: Disposable;
  private readonly throttle = new Throttle(PATCH_MS, () => this.flush());
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly session: Session,
    private readonly post: (message: Snapshot | Patch) => void,
    /** A script that follows a session is no reader: it leaves the session unread. */
    private readonly view: () => Disposable = () => session.view(),
  ) {
    this.subscriptions = [
      session.journal.onItem((change) => this.itemChanged(change)),
      session.onChange(({ keys }) => {
        if (keys.includes('turn')) this.awaitingReply = true;
        if (keys.some((key) => key !== 'draft')) this.schedule(keys.includes('status') || keys.includes('requests'));
      }),
    ];
  }

  /** Starts the feed, or starts it over. */
  sync(): void {
    this.viewing ??= this.view();
    const { state, journal } = this.session;
    this.throttle.cancel();
    this.changed.clear();
    this.sentState = state;
    this.sentTotal = journal.total;
    const items = this.itemsFrom(journal.total - SNAPSHOT_ITEMS);
    this.post({
      type: 'snapshot',
      seq: ++this.seq,
      state: { ...state, queue: outlineQueue(state.queue) },
      total: journal.total,
      items,
    });
  }

  pause(): void {
    this.throttle.cancel();
    this.viewing?.dispose();
    this.viewing = undefined;
  }

  /** One patch brings the view up to date. */
  resume(): void {
    if (!this.sentState) return;
    this.viewing ??= this.view();
    this.throttle.hurry();
  }

  dispose(): void {
    this.pause();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private itemChanged({ index, appendedAt }: ItemChange): void {
    if (index < this.sentTotal && (appendedAt === undefined || !this.changed.has(index)))
      this.changed.set(index, appendedAt);
    this.schedule(this.awaitingReply);
    this.awaitingReply = false;
  }

  private schedule(urgent: boolean): void {
    if (!this.viewing) return;
    if (urgent) this.throttle.hurry();
    else this.throttle.request();
  }

  private flush(): void {
    const { state, journal } = this.session;
    const items = this.itemsFrom(Math.max(this.sentTotal, journal.total - PATCH_ITEMS));
    const appends: NonNullable<Patch['appends']> = [];
    const stale: number[] = [];
    for (const [index, at] of this.changed) {
      const item = journal.recent(index);
      if (item && at !== undefined && 'text' in item) appends.push([index, at, item.text.slice(at)]);
      else if (item && items.length < PATCH_ITEMS) items.push([index, outline(item)]);
      else stale.push(index);
    }
    const parts = Object.entries({ items, appends, stale }).filter(([, list]) => list.length > 0);
    const fields = changedFields(this.sentState ?? state, state);
    if (fields?.queue) fields.queue = outlineQueue(fields.queue);
    this.changed.clear();
    this.sentState = state;
    this.sentTotal = journal.total;
    if (parts.length === 0 && !fields) return;
    this.post({
      type: 'patch',
      seq: ++this.seq,
      total: journal.total,
      ...Object.fromEntries(parts),
      ...(fields && { state: fields }),
    });
  }

  private itemsFrom(from: number): IndexedItem[] {
    const { journal } = this.session;
    const items: IndexedItem[] = [];
    for (let index = Math.max(0, from); index < journal.total; index++) {
      const item = journal.recent(index);
      if (item) items.push([index, outline(item)]);
    }
    return items;
  }
}

function changedFields(before: SessionState, now: SessionState): Patch['state'] {
  if (before === now) return undefined;
  const keys = (Object.keys(now) as (keyof SessionState)[]).filter(
    (key) => key !== 'draft' && before[key] !== now[key],
  );
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, now[key] ?? null])) : undefined;
}
