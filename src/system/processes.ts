import spawn from 'cross-spawn';
import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Env } from './env';
import { endTrees, type Tree } from './process-tree';

/** How long a program has between being asked to end and being killed. */
const GRACE_MS = 1500;
/** Its helpers get this long after it has ended itself. */
const HELPER_GRACE_MS = 50;
/** More than any listing or diff that Muster asks a program for. */
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

const MARK_PREFIX = 'MUSTER_TREE_';

/** Adds the variable by which a program's descendants are found, even after they have left it. */
export const markEnv = <T extends Env>(env: T): T => ({
  ...env,
  [MARK_PREFIX + randomBytes(8).toString('hex').toUpperCase()]: '1',
});

export const isMark = (name: string): boolean => name.startsWith(MARK_PREFIX);

/** Runs a script with the Node that runs Muster, which in VS Code is Electron. */
export const nodeLaunch = (script: string, ...args: string[]) => ({
  command: process.execPath,
  args: [script, ...args],
  env: { ELECTRON_RUN_AS_NODE: '1' },
});

let watchdogScript = join(__dirname, 'watchdog.js');
let watchdog: ChildProcess | undefined;
const watched = new Set<Tree>();

/** For running from source, where the bundled watchdog does not lie beside this file. */
export function useWatchdog(script: string): void {
  watchdogScript = script;
  if (watchdog?.spawnargs[1] === script) return;
  watchdog?.kill('SIGKILL');
  watchdog?.removeAllListeners('exit');
  watchdog = undefined;
}

const tellWatchdog = (message: Tree | number) => watchdog?.stdin?.write(`${JSON.stringify(message)}\n`);

function startWatchdog(): void {
  if (watchdog) return;
  const { command, args, env } = nodeLaunch(watchdogScript);
  watchdog = spawn(command, args, {
    env: { ...process.env, ...env, NODE_OPTIONS: undefined },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  watchdog.on('error', () => {}).unref();
  // One that was killed is replaced on next use. One that failed by itself would only fail again.
  watchdog.on('exit', (_code, signal) => signal && (watchdog = undefined));
  (watchdog.stdin as Socket).on('error', () => {}).unref();
  watched.forEach(tellWatchdog);
}

export interface WatchedProcess {
  /** Ends it and all that it started. Call it after the program's own exit too. */
  kill(): Promise<void>;
  /** Stops watching, and leaves alone whatever still runs. */
  forget(): void;
}

/**
 * Makes sure that a process and all that it starts end with this window.
 * `env` is its own, from `markEnv`, and `since` a time just before it was started.
 */
export function watchProcess(pid: number, env: Env, since: number, exited: Promise<unknown>): WatchedProcess {
  // To the system, 0 stands for a whole group.
  if (!(pid > 0)) throw new RangeError(`${pid} is no process.`);
  const tree: Tree = { pid, since, mark: Object.keys(env).findLast(isMark) };
  startWatchdog();
  watched.add(tree);
  tellWatchdog(tree);
  void exited.then(() => {
    tree.until = Date.now();
    if (watched.has(tree)) tellWatchdog(tree);
  });
  const forget = () => void (watched.delete(tree) && tellWatchdog(pid));
  let ending: Promise<void> | undefined;
  const grace = () => Promise.race([sleep(GRACE_MS), exited.then(() => sleep(HELPER_GRACE_MS))]);
  return { forget, kill: () => (ending ??= endTrees([tree], grace).finally(forget)) };
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface StartOptions {
  cwd?: string;
  /** The whole environment. This process's own, if absent. */
  env?: Env;
  /** Windows only: `args` are already quoted for `cmd.exe`. */
  verbatim?: boolean;
}

export interface RunningProcess extends WatchedProcess {
  child: ChildProcessWithoutNullStreams;
  /** Resolves when the program itself has ended. What it started may live on until `kill`. */
  exited: Promise<Exit>;
}

/** Starts a program from an argument list, also a Windows `.cmd`. Rejects if it cannot be started. */
export async function startProcess(
  command: string,
  args: string[],
  { cwd, env = process.env, verbatim }: StartOptions = {},
): Promise<RunningProcess> {
  startWatchdog();
  const marked = markEnv(env);
  const since = Date.now();
  const child = spawn(command, args, {
    cwd,
    env: marked,
    // Its own group and session. On Windows that would open a console.
    detached: process.platform !== 'win32',
    windowsHide: true,
    windowsVerbatimArguments: verbatim,
  }) as ChildProcessWithoutNullStreams;
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  // Writing to a program that has ended is told by its exit.
  child.stdin.on('error', () => {});
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code, signal }));
    child.on('error', () => resolve({ code: 1, signal: null }));
  });
  return { child, exited, ...watchProcess(child.pid, marked, since, exited) };
}

export interface RunOptions extends StartOptions {
  input?: string | Uint8Array;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface RunResult extends Exit {
  stdout: string;
  stderr: string;
  /** `stdout` as it came. */
  bytes: Buffer;
}

/** A daemon that the program left behind can hold its output open for ever. */
const DRAIN_MS = 500;

/** Resolves when an ended program's output has been read. */
export async function drained({ child, exited }: RunningProcess): Promise<Exit> {
  const exit = await exited;
  const open = [child.stdout, child.stderr].filter((stream) => !stream.closed);
  const closed = Promise.all(open.map((stream) => new Promise((resolve) => stream.once('close', resolve))));
  // After a stall of this thread, timers run before input is read, hence the second wait.
  await Promise.race([closed, sleep(DRAIN_MS).then(() => sleep(HELPER_GRACE_MS))]);
  return exit;
}

/** Runs a program to its end, whatever its exit code. Rejects if it cannot start, takes too long or is aborted. */
export async function runProcess(command: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const { input, timeoutMs, signal } = options;
  signal?.throwIfAborted();
  const running = await startProcess(command, args, options);
  const { stdin, stdout, stderr } = running.child;
  let failure: unknown;
  const fail = (error: unknown) => {
    failure ??= error;
    void running.kill();
  };
  let size = 0;
  const collect = (stream: NodeJS.ReadableStream) => {
    const chunks: Buffer[] = [];
    stream.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= MAX_OUTPUT_BYTES) chunks.push(chunk);
      else fail(new Error(`${command} printed more than ${MAX_OUTPUT_BYTES / 1024 / 1024} MB.`));
    });
    return chunks;
  };
  const [out, err] = [collect(stdout), collect(stderr)];
  const abort = () => fail(signal?.reason);
  const timer =
    timeoutMs && setTimeout(() => fail(new Error(`${command} did not end within ${timeoutMs / 1000} s.`)), timeoutMs);
  signal?.addEventListener('abort', abort);
  stdin.end(input);
  const exit = await drained(running);
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);
  if (failure) {
    await running.kill();
    throw failure;
  }
  running.forget();
  const bytes = Buffer.concat(out);
  return { ...exit, bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() };
}
