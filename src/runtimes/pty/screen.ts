import { SerializeAddon } from '@xterm/addon-serialize';
import { Terminal } from '@xterm/headless';
import type { Disposable } from '../../core/lifecycle';

/** What reopening a tab brings back. At 120 columns that is 3 MB a session. */
const SCROLLBACK_LINES = 2000;
/** The agent is paused while this much waits to be parsed or shown: some 20 ms of work. */
const BACKLOG_CHARS = 256 * 1024;
/** Cursor visibility and the mouse's encoding, which the serializer leaves out. */
const EXTRA_MODES = [25, 1006];

export interface Size {
  columns: number;
  rows: number;
}

export interface ScreenSource {
  pause(): void;
  resume(): void;
  /** Takes the answer to one of the program's queries, such as where the cursor is. */
  write(data: string): void;
}

type Viewer = (data: string) => void | Promise<void>;

/** A terminal with no window. It keeps the screen between tabs, and slows the program to the pace of whoever shows it. */
export class Screen {
  private readonly terminal: Terminal;
  private readonly serializer = new SerializeAddon();
  private readonly viewers = new Set<Viewer>();
  private readonly extraModes = new Map<number, string>();
  private backlog = 0;
  private paused = false;

  constructor(
    private readonly source: ScreenSource,
    { columns, rows }: Size,
    onTitle: (title: string) => void,
  ) {
    const terminal = new Terminal({
      cols: columns,
      rows,
      scrollback: SCROLLBACK_LINES,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.terminal = terminal;
    terminal.loadAddon(this.serializer);
    terminal.onTitleChange(onTitle);
    // A viewer is a terminal too, and a query must get one answer.
    terminal.onData((answer) => this.viewers.size === 0 && source.write(answer));
    for (const final of ['h', 'l']) {
      terminal.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        for (const mode of EXTRA_MODES) if (modes.includes(mode)) this.extraModes.set(mode, `\x1b[?${mode}${final}`);
        return false;
      });
    }
  }

  get takesPastes(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  get wantsFocusReports(): boolean {
    return this.terminal.modes.sendFocusMode;
  }

  write(data: string): void {
    this.count(data.length);
    // Viewers get it once it is parsed, so that the screen that a new one starts from joins up with what follows.
    this.terminal.write(data, () => {
      const shown = [...this.viewers].flatMap((show) => show(data) ?? []);
      if (shown.length === 0) this.count(-data.length);
      else void Promise.allSettled(shown).then(() => this.count(-data.length));
    });
  }

  /** Resolves when all that was written has been parsed. */
  async parsed(): Promise<void> {
    if (this.backlog > 0) await new Promise<void>((resolve) => this.terminal.write('', resolve));
  }

  attach(show: Viewer): Disposable {
    void show(this.serializer.serialize() + [...this.extraModes.values()].join(''));
    this.viewers.add(show);
    return { dispose: () => void this.viewers.delete(show) };
  }

  resize({ columns, rows }: Size): void {
    this.terminal.resize(columns, rows);
  }

  /** For showing why a program ended. */
  lastLines(count: number): string {
    const buffer = this.terminal.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, index) => buffer.getLine(index)!);
    const text = lines.map((line) => (line.isWrapped ? '' : '\n') + line.translateToString(true)).join('');
    return text.trim().split('\n').slice(-count).join('\n');
  }

  dispose(): void {
    this.viewers.clear();
    this.terminal.dispose();
  }

  private count(chars: number): void {
    this.backlog += chars;
    const paused = this.backlog > (this.paused ? BACKLOG_CHARS / 2 : BACKLOG_CHARS);
    if (paused !== this.paused) this.source[paused ? 'pause' : 'resume']();
    this.paused = paused;
  }
}
