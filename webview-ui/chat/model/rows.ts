import type { Item } from '../../../src/core/items';
import { isRewound, type SessionState } from '../../../src/core/state';

/**
 * The order in which items are shown: each after its parent and that parent's earlier children, and none that is
 * rewound or folded away. An item that has not been seen yet, or whose parent has not, stays at its own place.
 */
export class Rows {
  /** A new array whenever rows move. Plain new items are pushed onto it. */
  private order: number[] = [];
  private placed = 0;
  private total = 0;
  private rewound: SessionState['rewound'];
  private mustRebuild = false;

  private readonly ids = new Map<number, string>();
  private readonly parentIds = new Map<number, string>();
  private readonly namedAsParent = new Set<string>();
  private readonly parents = new Map<number, number>();
  private readonly children = new Map<number, number[]>();
  private readonly folded = new Set<number>();
  /** An item to unfold to once its parent is known. */
  private wanted?: number;

  learn(index: number, item: Item): void {
    if ((item.kind === 'tool' || item.kind === 'subagent') && !this.ids.has(index)) {
      this.ids.set(index, item.id);
      if (this.namedAsParent.has(item.id)) this.mustRebuild = true;
    }
    if (item.parent !== undefined && this.parentIds.get(index) !== item.parent) {
      this.parentIds.set(index, item.parent);
      this.namedAsParent.add(item.parent);
      this.mustRebuild = true;
    }
  }

  resize(total: number, rewound: SessionState['rewound']): void {
    if (rewound !== this.rewound) this.mustRebuild = true;
    this.total = total;
    this.rewound = rewound;
  }

  toggle(index: number): void {
    if (!this.folded.delete(index)) this.folded.add(index);
    this.wanted = undefined;
    this.mustRebuild = true;
  }

  unfoldTo(index: number): void {
    this.wanted = index;
    if (this.folded.size) this.mustRebuild = true;
  }

  isFolded(index: number): boolean {
    return this.folded.has(index);
  }

  childCount(index: number): number {
    return this.children.get(index)?.length ?? 0;
  }

  depth(index: number): number {
    const parent = this.parents.get(index);
    return parent === undefined ? Number(this.parentIds.has(index)) : this.depth(parent) + 1;
  }

  list(): number[] {
    if (this.mustRebuild) this.rebuild();
    for (; this.placed < this.total; this.placed++) {
      if (!isRewound({ rewound: this.rewound }, this.placed)) this.order.push(this.placed);
    }
    return this.order;
  }

  private rebuild(): void {
    const roots = this.link();
    for (let at = this.parents.get(this.wanted ?? -1); at !== undefined; at = this.parents.get(at)) {
      this.folded.delete(at);
    }
    this.order = [];
    const place = (index: number) => {
      this.order.push(index);
      if (!this.folded.has(index)) this.children.get(index)?.forEach(place);
    };
    roots.forEach(place);
    this.placed = this.total;
    this.mustRebuild = false;
  }

  /** Finds each item's parent, the nearest earlier item with that id, since a later turn may use an id again. */
  private link(): number[] {
    const roots: number[] = [];
    const newest = new Map<string | undefined, number>();
    const session = { rewound: this.rewound };
    this.parents.clear();
    this.children.clear();
    for (let index = 0; index < this.total; index++) {
      if (isRewound(session, index)) continue;
      const parent = newest.get(this.parentIds.get(index));
      if (parent === undefined) {
        roots.push(index);
      } else {
        this.parents.set(index, parent);
        if (!this.children.get(parent)?.push(index)) this.children.set(parent, [index]);
      }
      const id = this.ids.get(index);
      if (id !== undefined) newest.set(id, index);
    }
    return roots;
  }
}
