import crossSpawn from 'cross-spawn';
import type { IPty } from 'node-pty';
import type { Program } from '../../catalog/provider';
import { Emitter } from '../../core/lifecycle';
import { markEnv, watchProcess, type WatchedProcess } from '../../system/processes';
import { Screen, type Size } from './screen';

export interface TerminalExit {
  exitCode: number;
  signal?: number;
}

interface ParsedCommand {
  command: string;
  args: string[];
  options: { windowsVerbatimArguments?: boolean };
}

/** On Windows a `.cmd` runs through `cmd.exe`, quoted as cross-spawn quotes it for every other program of Muster's. */
function commandLine({ command, args, env, cwd }: Program & { cwd: string }): [string, string[] | string] {
  const { _parse: parse } = crossSpawn as unknown as { _parse(...call: unknown[]): ParsedCommand };
  const parsed = parse(command, args, { env, cwd });
  return [parsed.command, parsed.options.windowsVerbatimArguments ? parsed.args.join(' ') : parsed.args];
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
  private readonly tree: WatchedProcess;
  private ended = false;

  constructor({ spawn }: typeof import('node-pty'), program: Program & { cwd: string }, size: Size) {
    const env = markEnv(program.env);
    const pty = spawn(...commandLine(program), {
      name: env.TERM,
      cwd: program.cwd,
      env,
      cols: size.columns,
      rows: size.rows,
    });
    this.pty = pty;
    this.tree = watchProcess(pty.pid, env);
    const source = { pause: () => pty.pause(), resume: () => pty.resume(), write: (data: string) => this.write(data) };
    this.screen = new Screen(source, size, (title) => this.titles.fire(title));
    pty.onData((data) => {
      this.screen.write(data);
      this.outputs.fire();
    });
    this.exited = new Promise<TerminalExit>((resolve) => pty.onExit(resolve)).then(async (exit) => {
      this.ended = true;
      await this.screen.parsed();
      return exit;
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
    await this.tree.kill(this.exited);
    // A Windows console can outlast its programs.
    if (process.platform === 'win32' && !this.ended) this.pty.kill();
    void this.exited.then(() => this.screen.dispose());
  }
}
