import type { IPty } from 'node-pty';
import type { Program } from '../../catalog/provider';
import { Emitter } from '../../core/lifecycle';
import { consoleLine } from '../../system/console-line';
import { markEnv, watchProcess, type WatchedProcess } from '../../system/processes';
import { Screen, type Size } from './screen';

export interface TerminalExit {
  exitCode: number;
  signal?: number;
}

/** A program in a PTY, with its screen. */
export class TerminalProcess {
  readonly screen: Screen;
  /** Resolves when it has ended and its last output is on the screen. */
  readonly exited: Promise<TerminalExit>;
  private readonly titles = new Emitter<string>();
  private readonly outputs = new Emitter();
  readonly onTitle = this.titles.on;
  readonly onOutput = this.outputs.on;
  private readonly pty: IPty;
  private readonly tree: () => WatchedProcess | undefined;
  private ended = false;

  constructor({ spawn }: typeof import('node-pty'), program: Program & { cwd: string }, size: Size) {
    const env = markEnv(program.env);
    const since = Date.now();
    const pty = spawn(...consoleLine(program), {
      name: env.TERM,
      cwd: program.cwd,
      env,
      cols: size.columns,
      rows: size.rows,
    });
    this.pty = pty;
    const exit = new Promise<TerminalExit>((resolve) => pty.onExit(resolve));
    // On Windows the program starts a moment later, before its first output. Until then its number is 0.
    let tree: WatchedProcess | undefined;
    this.tree = () => (tree ??= pty.pid ? watchProcess(pty.pid, env, since, exit) : undefined);
    this.tree();
    const source = { pause: () => pty.pause(), resume: () => pty.resume(), write: (data: string) => this.write(data) };
    this.screen = new Screen(source, size, (title) => this.titles.fire(title));
    pty.onData((data) => {
      this.tree();
      this.screen.write(data);
      this.outputs.fire();
    });
    this.exited = exit.then(async (how) => {
      this.ended = true;
      await this.screen.parsed();
      return how;
    });
  }

  write(data: string): void {
    if (!this.ended) this.pty.write(data);
  }

  resize(size: Size): void {
    if (this.ended || size.columns < 1 || size.rows < 1) return;
    this.screen.resize(size);
    try {
      this.pty.resize(size.columns, size.rows);
    } catch {
      // The program has closed its terminal, and its exit is about to be told.
    }
  }

  /** Ends it and all that it started. */
  async end(): Promise<void> {
    await this.tree()?.kill();
    // A Windows console can outlast its programs, or have yet to start them.
    if (process.platform === 'win32' && !this.ended) this.pty.kill();
    void this.exited.then(() => this.screen.dispose());
  }
}
