import { signal } from '@preact/signals';
import type { IndexedItem, Item } from '../../../src/core/items';
import { applyPatch, type Patch, type Snapshot } from '../../../src/core/protocol';
import type { SessionState } from '../../../src/core/state';
import { Rows } from './rows';

/** Many screenfuls, so that reading back and forth asks the host for nothing, and memory stays flat. */
const HELD_ITEMS = 600;

type Pager = (from: number, to: number) => Promise<IndexedItem[] | undefined>;

/** The part of a transcript that the view holds, and what the reader has opened in it. */
export class ItemCache {
  /** Goes up whenever anything here changes. */
  readonly revision = signal(0);
  rows = new Rows();
  total = 0;

  private readonly held = new Map<number, Item>();
  /** Changed at the host. The old item stays in view until the new one is paged. */
  private readonly outdated = new Set<number>();
  private asked = new Set<number>();
  private readonly opened = new Set<number>();

  constructor(private readonly page: Pager) {}

  at(index: number): Item | undefined {
    return this.held.get(index);
  }

  takeSnapshot({ state, total, items }: Snapshot, isNewSession: boolean): void {
    this.outdated.clear();
    if (isNewSession || total < this.total) {
      this.held.clear();
      this.opened.clear();
      this.rows = new Rows();
    }
    for (const index of this.held.keys()) this.outdated.add(index);
    this.asked = new Set();
    for (const [index, item] of items) {
      this.outdated.delete(index);
      this.hold(index, item);
    }
    this.resize(total, state);
  }

  takePatch(state: SessionState, patch: Patch): SessionState {
    const touched = [...(patch.stale ?? []), ...(patch.appends ?? []).map(([index]) => index)];
    const before = touched.map((index) => [index, this.held.get(index)] as const);
    const next = applyPatch(state, this.held, patch);
    for (const [index, item] of patch.items ?? []) {
      this.outdated.delete(index);
      this.rows.learn(index, item);
    }
    for (const [index, item] of before) {
      if (this.held.has(index)) continue;
      if (item) this.held.set(index, item);
      // A page on its way may have been read before this change.
      if (item || this.asked.has(index)) this.outdated.add(index);
    }
    this.resize(patch.total, next);
    return next;
  }

  /** Pages those of `shown` that are missing, with `margin` more on each side, and forgets what is far from them. */
  need(shown: number[], margin: number): void {
    const lacks = (index: number) =>
      index >= 0 && index < this.total && !this.asked.has(index) && (!this.held.has(index) || this.outdated.has(index));
    for (const index of shown) {
      if (!lacks(index)) continue;
      let from = index;
      let to = index + 1;
      while (index - from < margin && lacks(from - 1)) from--;
      while (to - index < margin + shown.length && lacks(to)) to++;
      void this.load(from, to);
    }
    if (this.held.size > HELD_ITEMS) this.forgetFarFrom(shown);
  }

  isOpen(index: number): boolean {
    return this.opened.has(index);
  }

  toggle(index: number): void {
    if (this.opened.has(index)) {
      // Find opens single parts of a long thought, which fold with the whole.
      for (const other of this.opened) if (other === index || this.startOf(other) === index) this.opened.delete(other);
    } else {
      this.opened.add(index);
    }
    this.revision.value++;
  }

  toggleChildren(index: number): void {
    this.rows.toggle(index);
    this.revision.value++;
  }

  unfoldTo(index: number): void {
    this.opened.add(index);
    this.rows.unfoldTo(index);
    this.revision.value++;
  }

  /** The first part of the message that an item continues, or the earliest part that is held. */
  startOf(index: number): number {
    const parent = this.held.get(index)?.parent;
    for (let at = index, start = index; ; at--) {
      const item = this.held.get(at);
      if (!item) return start;
      if (item.parent !== parent) continue;
      if (!('continues' in item)) return at;
      start = at;
    }
  }

  private async load(from: number, to: number): Promise<void> {
    const { asked } = this;
    for (let index = from; index < to; index++) {
      asked.add(index);
      this.outdated.delete(index);
    }
    const before = Array.from({ length: to - from }, (_, offset) => this.held.get(from + offset));
    const items = await this.page(from, to);
    if (asked !== this.asked) return;
    // What did not come stays asked for, so that a failing page is not requested in a loop.
    for (const [index, item] of items ?? []) {
      asked.delete(index);
      const held = this.held.get(index);
      const patchedMeanwhile = held !== before[index - from];
      if (!patchedMeanwhile || !held) this.hold(index, item);
      else if (before[index - from]) this.outdated.add(index);
    }
    this.revision.value++;
  }

  private hold(index: number, item: Item): void {
    this.held.set(index, item);
    this.rows.learn(index, item);
  }

  private resize(total: number, { rewound }: SessionState): void {
    this.total = total;
    this.rows.resize(total, rewound);
    this.revision.value++;
  }

  private forgetFarFrom(shown: number[]): void {
    const near = HELD_ITEMS / 8;
    for (const index of this.held.keys()) {
      if (index >= this.total - near || shown.some((other) => Math.abs(other - index) < near)) continue;
      this.held.delete(index);
      this.outdated.delete(index);
    }
  }
}
