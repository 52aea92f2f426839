/** Twice the SDK's own limit. A longer line is dropped, so a runaway agent cannot fill the memory. */
export const MAX_LINE_CHARS = 64 * 1024 * 1024;

/** Cuts text that arrives in any pieces into lines, at `\n` only. */
export class LineSplitter {
  private rest = '';
  private dropping = false;

  constructor(
    private readonly onDropped: () => void,
    private readonly maxChars = MAX_LINE_CHARS,
  ) {}

  push(chunk: string): string[] {
    const lines = chunk.split('\n');
    const open = lines.pop()!;
    if (lines.length) {
      if (this.dropping) lines.shift();
      else lines[0] = this.rest + lines[0];
      this.rest = '';
      this.dropping = false;
    }
    if (!this.dropping) this.rest += open;
    if (this.rest.length > this.maxChars) {
      this.rest = '';
      this.dropping = true;
      this.onDropped();
    }
    return lines;
  }

  /** The last line, if nothing ended it. */
  end(): string[] {
    return this.rest ? this.push('\n') : [];
  }
}
