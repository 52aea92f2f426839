/** A part ends at the first block boundary past this length: about half a screen, so a part is cheap to parse, store and draw. */
const PART_CHARS = 1000;
/** Past this, a huge code block, table or list is cut between lines. Hundreds of lines, so ordinary ones stay whole. */
const BLOCK_CHARS = 16_000;
/** Past this, even a line is cut. */
const LINE_CHARS = 64_000;

const FENCE = /^([ \t]*(?:(?:[-+*]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})(.*)/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const MAY_CONTINUE_A_LIST = /[\s\d*+-]/;
const LOW_SURROGATE = /[\udc00-\udfff]/;

export interface Piece {
  text: string;
  /** Present when this piece starts a new part. */
  cut?: { lead?: string };
}

/**
 * Cuts a streaming Markdown message into parts that render on their own.
 * It decides on a line's first character, so text never moves between parts, and the cuts do not depend on the chunks.
 */
export class PartCutter {
  private partLength = 0;
  private line = '';
  private previousLine = '';
  private fence?: { indent: number; marker: string; opening: string };
  private tableHead?: string;

  push(chunk: string): Piece[] {
    let piece: Piece = { text: '' };
    const pieces = [piece];
    for (let at = 0; at < chunk.length;) {
      if (this.cutsBefore(chunk.charAt(at))) {
        pieces.push((piece = { text: '', cut: { lead: this.fence?.opening ?? this.tableHead } }));
        this.partLength = 0;
      }
      const room = chunk.slice(at, at + Math.max(1, LINE_CHARS - this.partLength));
      const text = room.slice(0, room.indexOf('\n') + 1) || room;
      piece.text += text;
      this.partLength += text.length;
      this.line += text;
      at += text.length;
      if (text.endsWith('\n')) this.endLine();
    }
    return pieces.filter(({ text }) => text);
  }

  private cutsBefore(next: string): boolean {
    if (this.partLength >= LINE_CHARS) return !LOW_SURROGATE.test(next);
    if (this.line || this.partLength < PART_CHARS) return false;
    if (this.partLength >= BLOCK_CHARS) return Boolean(this.fence) || /\S/.test(next);
    return !this.fence && !this.previousLine.trim() && !MAY_CONTINUE_A_LIST.test(next);
  }

  private endLine(): void {
    const { line, fence } = this;
    // Only a line's start can open a block, and a bounded one keeps the patterns quick.
    const start = line.slice(0, PART_CHARS);
    const [, indent = '', marker, info = ''] = FENCE.exec(start) ?? [];
    if (fence) {
      const closes = marker?.startsWith(fence.marker) && !info.trim() && !indent.trim();
      if (closes && indent.length <= fence.indent + 3) this.fence = undefined;
    } else if (marker) {
      this.fence = { indent: indent.length, marker, opening: `${marker}${info}\n` };
    } else if (!start.trim()) {
      this.tableHead = undefined;
    } else if (TABLE_RULE.test(start)) {
      this.tableHead ??= this.previousLine + start;
    }
    this.previousLine = start;
    this.line = '';
  }
}
