import { signal } from '@preact/signals';
import { usesScreenReader } from '../../shared/screen-reader';

/** Assumed for a row that has never been drawn. */
const UNKNOWN_ROW_PX = 80;
/** Drawn beyond the edges: enough for a turn of the wheel, and less while the view only follows the stream. */
const READING_MARGIN_PX = 700;
const FOLLOWING_MARGIN_PX = 150;
/** A screen reader can jump only to what is drawn, so it gets the last several turns. */
const SCREEN_READER_MARGIN_PX = 10_000;
/** Scrolling down to this near the end follows again. */
const NEAR_END_PX = 6;

/** The positions in the row list that are drawn, and the room left for the rest. */
export interface Span {
  start: number;
  end: number;
  above: number;
  below: number;
}

/**
 * Decides which rows to draw, and keeps the scroll position while they change: at the end if the reader is there, and
 * otherwise so that the row being read stays put.
 */
export class Viewport {
  readonly following = signal(true);

  private scroller?: HTMLElement;
  private list?: HTMLElement;
  private rows: number[] = [];
  private rowCount = 0;
  private span: Span = { start: 0, end: 0, above: 0, below: 0 };
  private readonly heights = new Map<number, number>();
  /** The row being read, and where it lay in the scrolled content. */
  private anchor = { index: 0, position: 0, top: 0 };
  /** The scroll position, its limit and the view's height when last seen. */
  private top = 0;
  private max = 0;
  private height = innerHeight;

  constructor(private readonly estimate: (index: number) => number | undefined) {}

  attach(scroller: HTMLElement, list: HTMLElement): void {
    this.scroller = scroller;
    this.list = list;
  }

  follow(): void {
    this.following.value = true;
    this.settle();
  }

  /** Stops following, unless everything fits. */
  hold(): void {
    if (this.max > 0) this.following.value = false;
  }

  /** Puts a row near the top at the next drawing. */
  show(index: number): void {
    this.following.value = false;
    this.anchor = { index, position: this.anchor.position, top: this.top + this.height / 4 };
  }

  /** Call it before drawing. */
  plan(rows: number[]): Span {
    this.noticeScrolling();
    const sameRows = rows === this.rows && rows.length === this.rowCount;
    this.rows = rows;
    this.rowCount = rows.length;
    const { start, end } = this.wanted();
    if (!sameRows || start !== this.span.start || end !== this.span.end) {
      this.span = { start, end, above: this.room(0, start), below: this.room(end, rows.length) };
    }
    return this.span;
  }

  /** Call it after drawing, scrolling or resizing. Returns whether other rows should be drawn. */
  settle(): boolean {
    const { scroller, list } = this;
    if (!scroller?.clientHeight || !list) return false;
    const intended = this.noticeScrolling();
    const origin = scroller.getBoundingClientRect().top - scroller.scrollTop;
    const drawn = [...list.children].map((row) => {
      const { top, height } = row.getBoundingClientRect();
      const index = Number((row as HTMLElement).dataset.index);
      this.heights.set(index, height);
      return { index, top: top - origin, height };
    });
    const moved = (drawn.find(({ index }) => index === this.anchor.index)?.top ?? this.anchor.top) - this.anchor.top;
    const target = this.following.peek() ? this.max : intended + moved;
    if (Math.abs(target - scroller.scrollTop) >= 0.5) scroller.scrollTop = target;
    this.top = scroller.scrollTop;
    this.height = scroller.clientHeight;
    if (this.max <= 0) this.following.value = true;
    this.pickAnchor(drawn);
    const { start, end } = this.wanted();
    return start !== this.span.start || end !== this.span.end;
  }

  /** Tells the reader's scrolling from the browser's, which only pulls back when the content shrinks. */
  private noticeScrolling(): number {
    const { scroller } = this;
    if (!scroller?.clientHeight) return this.top;
    const top = scroller.scrollTop;
    const max = scroller.scrollHeight - scroller.clientHeight;
    const pulledBack = top < this.top && max < this.max && top >= max - 1;
    if (pulledBack) {
      const intended = this.top;
      [this.top, this.max] = [top, max];
      return intended;
    }
    if (top < this.top) this.following.value = false;
    else if (top > this.top && top >= Math.min(max, this.max) - NEAR_END_PX) this.following.value = true;
    [this.top, this.max] = [top, max];
    return top;
  }

  private pickAnchor(drawn: { index: number; top: number; height: number }[]): void {
    const offset = drawn.findIndex(({ top, height }) => top + height > this.top);
    const row = drawn[offset];
    if (row && (row.top < this.top + this.height || this.span.start === 0)) {
      this.anchor = { index: row.index, position: this.span.start + offset, top: row.top };
      return;
    }
    // The reader jumped past all that is drawn.
    let position = 0;
    let top = 0;
    while (position < this.rows.length - 1 && top + this.room(position, position + 1) <= this.top) {
      top += this.room(position, ++position);
    }
    this.anchor = { index: this.rows[position] ?? 0, position, top };
  }

  private wanted(): { start: number; end: number } {
    const { rows, anchor } = this;
    const following = this.following.peek();
    const margin = usesScreenReader() ? SCREEN_READER_MARGIN_PX : following ? FOLLOWING_MARGIN_PX : READING_MARGIN_PX;
    if (following) return { start: this.reach(rows.length, -1, this.height + margin), end: rows.length };
    const found = rows[anchor.position] === anchor.index ? anchor.position : rows.indexOf(anchor.index);
    const position = found < 0 ? Math.min(anchor.position, rows.length) : found;
    const offset = anchor.top - this.top;
    if (Math.abs(offset) > this.height + (this.heights.get(anchor.index) ?? 0) + margin) {
      // Scrolled far since the anchor was picked: `settle` picks another.
      return { start: Math.min(this.span.start, rows.length), end: Math.min(this.span.end, rows.length) };
    }
    return {
      start: this.reach(position, -1, offset + margin),
      end: this.reach(position, 1, this.height - offset + margin),
    };
  }

  /** The position at which the rows from `from`, going up or down, cover `pixels`. */
  private reach(from: number, step: 1 | -1, pixels: number): number {
    let position = from;
    for (let covered = 0; covered < pixels; position += step) {
      const index = this.rows[step < 0 ? position - 1 : position];
      if (index === undefined) break;
      covered += this.heights.get(index) ?? this.estimate(index) ?? UNKNOWN_ROW_PX;
    }
    return position;
  }

  private room(from: number, to: number): number {
    let pixels = 0;
    for (let position = from; position < to; position++) {
      pixels += this.heights.get(this.rows[position]!) ?? UNKNOWN_ROW_PX;
    }
    return pixels;
  }
}
