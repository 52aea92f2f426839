/** "Are you well?", which a terminal answers once it has drawn all that came before. */
const QUESTION = '\x1b[5n';
const ANSWER = '\x1b[0n';
/** Half of what the screen lets wait, so that one batch is drawn while the next is on its way. */
const BATCH_CHARS = 128 * 1024;
/** A window that has lost its connection does not answer, and the agent must go on. */
const ANSWER_WAIT_MS = 5000;

/** The last place in `data` that is not inside an escape sequence, or -1 if there is no telling. */
const lastBoundary = (data: string) => Math.max(data.lastIndexOf('\x1b['), data.lastIndexOf('\n'));

/** VS Code takes an extension's terminal output without limit and never says that it has drawn it. The terminal itself can. */
export class PacedOutput {
  private unasked = 0;
  private drawn?: Promise<void>;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly send: (data: string) => void) {}

  /** While a question is open, gives a promise that resolves with its answer. */
  write(data: string): void | Promise<void> {
    this.unasked += data.length;
    const boundary = this.unasked < BATCH_CHARS ? -1 : lastBoundary(data);
    if (boundary < 0 && this.unasked < 2 * BATCH_CHARS) {
      this.send(data);
      return this.waiting.length > 0 ? this.drawn : undefined;
    }
    const at = boundary < 0 ? data.length : boundary;
    this.unasked = 0;
    this.send(data.slice(0, at) + QUESTION + data.slice(at));
    this.drawn = new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, ANSWER_WAIT_MS);
      this.waiting.push(() => resolve(clearTimeout(timer)));
    });
    return this.drawn;
  }

  /** The terminal's input without its answers. */
  filter(input: string): string {
    return input.replaceAll(ANSWER, (answer) => {
      const done = this.waiting.shift();
      done?.();
      return done ? '' : answer;
    });
  }

  dispose(): void {
    for (const done of this.waiting.splice(0)) done();
  }
}
