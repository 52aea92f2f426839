import type * as acp from '@agentclientprotocol/sdk/unstable';
import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { quote } from 'shell-quote';
import type { SessionEvent } from '../../core/events';
import { appendExcerpt } from '../../core/excerpt';
import { overlay } from '../../system/env';
import { findExecutable } from '../../system/executables';
import { drained, startProcess, type RunningProcess } from '../../system/processes';
import { CODES, RpcError } from './errors';

/** More output than any model is given. */
const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
/** Agents name a terminal in a tool call right after creating it. One that is not named gets a card of its own. */
const EMBED_WAIT_MS = 300;

/** Agents send a whole shell line as `command` as often as a program and its arguments. */
export function shellLaunch(command: string, args: string[], shell: string, platform = process.platform) {
  if (platform !== 'win32') return { command: shell, args: ['-c', [command, quote(args)].join(' ').trimEnd()] };
  const words = args.map((arg) => (/^[\w./:=\\-]+$/.test(arg) ? arg : `"${arg.replaceAll('"', '""')}"`));
  return { command: shell, args: ['/d', '/s', '/c', `"${[command, ...words].join(' ')}"`], verbatim: true };
}

async function launchOf(command: string, args: string[], cwd: string, env: Record<string, string>) {
  const file = await findExecutable(basename(command) === command ? command : resolve(cwd, command), env);
  if (file) return { command: file, args, verbatim: false };
  // Models write for bash.
  const shell = await findExecutable(process.platform === 'win32' ? 'cmd' : 'bash', env);
  return shellLaunch(command, args, shell ?? process.env.ComSpec ?? '/bin/sh');
}

/** The last bytes of a command's output. */
export class OutputTail {
  private text = '';
  private truncated = false;

  constructor(private readonly maxBytes: number) {}

  append(more: string): void {
    this.text += more;
    // A character takes at least a byte. Cutting only at twice the limit keeps the cost linear.
    if (this.text.length > this.maxBytes * 2) this.read();
  }

  read(): { output: string; truncated: boolean } {
    const bytes = Buffer.from(this.text);
    let from = bytes.length - this.maxBytes;
    if (from > 0) {
      while (((bytes[from] ?? 0) & 0xc0) === 0x80) from++;
      this.text = bytes.toString('utf8', from);
      this.truncated = true;
    }
    return { output: this.text, truncated: this.truncated };
  }
}

interface Terminal {
  running: RunningProcess;
  tail: OutputTail;
  /** The tool calls whose cards show it. */
  cards: Set<string>;
  excerpt: string;
  exit?: acp.TerminalExitStatus;
  exited: Promise<acp.TerminalExitStatus>;
  awaited?: boolean;
  released?: boolean;
}

/** Runs one session's `terminal/*` commands and shows them in its tool calls. */
export class Terminals {
  private readonly terminals = new Map<string, Terminal>();
  private disposed = false;

  constructor(
    private readonly cwd: string,
    private readonly env: Record<string, string>,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  get busy(): boolean {
    return [...this.terminals.values()].some((terminal) => !terminal.exit);
  }

  async create(params: acp.CreateTerminalRequest, parent?: string): Promise<acp.CreateTerminalResponse> {
    const { args = [] } = params;
    const cwd = resolve(this.cwd, params.cwd ?? '.');
    // These are for starting the agent. One would turn any Electron app into Node, and the other hide a `gradlew`.
    const { ELECTRON_RUN_AS_NODE: _node, NoDefaultCurrentDirectoryInExePath: _search, ...inherited } = this.env;
    const given = Object.fromEntries((params.env ?? []).map(({ name, value }) => [name, value]));
    const env = overlay(process.platform, inherited, given);
    const launch = await launchOf(params.command, args, cwd, env);
    const running = await startProcess(launch.command, launch.args, { cwd, env, verbatim: launch.verbatim }).catch(
      (error: Error) => {
        throw new RpcError(CODES.internal, `The command could not be started in ${cwd}: ${error.message}`);
      },
    );
    const terminalId = randomUUID();
    const exited = drained(running).then(({ code, signal }) => {
      terminal.exit = { exitCode: code, signal };
      for (const id of terminal.cards) this.showState(terminal, id, id === terminalId);
      return terminal.exit;
    });
    const tail = new OutputTail(Math.min(params.outputByteLimit ?? Infinity, MAX_OUTPUT_BYTES));
    const terminal: Terminal = { running, tail, exited, cards: new Set(), excerpt: '' };
    this.terminals.set(terminalId, terminal);
    if (this.disposed) void running.kill();
    running.child.stdin.end();
    for (const stream of [running.child.stdout, running.child.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk: string) => this.onOutput(terminal, chunk));
    }
    setTimeout(() => {
      if (terminal.cards.size || this.disposed) return;
      const command = [params.command, quote(args)].join(' ').trimEnd();
      this.emit({ type: 'tool', id: terminalId, call: { title: command, command, toolKind: 'execute' }, parent });
      this.embed(terminalId, terminalId);
    }, EMBED_WAIT_MS).unref();
    return { terminalId };
  }

  /** Adapters name terminals of their own too, which are not known here. */
  embed(terminalId: string, toolId: string): void {
    const terminal = this.terminals.get(terminalId);
    if (!terminal || terminal.cards.has(toolId)) return;
    terminal.cards.add(toolId);
    if (terminal.excerpt) this.emit({ type: 'tool-output', id: toolId, text: terminal.excerpt });
    this.showState(terminal, toolId, toolId === terminalId);
  }

  output(terminalId: string): acp.TerminalOutputResponse {
    const { tail, exit } = this.get(terminalId);
    return { ...tail.read(), exitStatus: exit };
  }

  waitForExit(terminalId: string): Promise<acp.WaitForTerminalExitResponse> {
    const terminal = this.get(terminalId);
    terminal.awaited = true;
    return terminal.exited;
  }

  async kill(terminalId: string): Promise<object> {
    const { running, exited } = this.get(terminalId);
    await Promise.all([running.kill(), exited]);
    return {};
  }

  async release(terminalId: string): Promise<object> {
    const killed = this.kill(terminalId);
    const terminal = this.get(terminalId);
    terminal.released = true;
    // Looking for what a command has left behind takes Windows a second, which each command would cost the agent.
    if (!terminal.exit || process.platform !== 'win32') await killed;
    // Some agents name it in a tool call only now.
    setTimeout(() => this.terminals.delete(terminalId), EMBED_WAIT_MS * 2).unref();
    return {};
  }

  /** Ends the commands that a tool call shows. */
  stop(toolId: string): Promise<unknown> {
    return this.killWhere(({ cards }) => cards.has(toolId));
  }

  /** Ends the commands that the turn is waiting for. One left in the background, such as a server, runs on. */
  stopAwaited(): Promise<unknown> {
    return this.killWhere(({ awaited, exit }) => !!awaited && !exit);
  }

  dispose(): Promise<unknown> {
    this.disposed = true;
    for (const { cards, exit } of this.terminals.values()) {
      for (const id of exit ? [] : cards) this.emit({ type: 'tool', id, call: { stoppable: false } });
    }
    return this.killWhere(() => true);
  }

  private killWhere(chosen: (terminal: Terminal) => boolean): Promise<unknown> {
    return Promise.all([...this.terminals.values()].filter(chosen).map(({ running }) => running.kill()));
  }

  private get(terminalId: string): Terminal {
    const terminal = this.terminals.get(terminalId);
    if (!terminal || terminal.released) throw new RpcError(CODES.notFound, `No such terminal: ${terminalId}`);
    return terminal;
  }

  private onOutput(terminal: Terminal, text: string): void {
    terminal.tail.append(text);
    terminal.excerpt = appendExcerpt(terminal.excerpt, text);
    for (const id of terminal.cards) this.emit({ type: 'tool-output', id, text });
  }

  /** The agent sets the status of its own calls. */
  private showState({ exit }: Terminal, id: string, isOwnCard: boolean): void {
    const status = !exit ? 'in_progress' : exit.exitCode === 0 ? 'completed' : 'failed';
    const ended = exit && { code: exit.exitCode ?? undefined, signal: exit.signal ?? undefined };
    this.emit({ type: 'tool', id, call: { stoppable: !exit, exit: ended, status: isOwnCard ? status : undefined } });
  }
}
