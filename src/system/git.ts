import type { Env } from './env';
import { findExecutable } from './executables';
import { loginEnv } from './login-env';
import { runProcess, type RunOptions, type RunResult } from './processes';

/** What a hook or a rebase that started the editor leaves behind. It would point git at another repository. */
const LOCATES_A_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|\w+_PATHSPECS)$/i;

/**
 * No program that a repository names is started: neither its monitor nor its hooks.
 * A worktree lies deeper than its repository, which on Windows can take its files past 260 characters.
 */
const SETTINGS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null', '-c', 'core.longPaths=true'];

export class GitMissing extends Error {
  constructor() {
    super('git is not installed, or is not on PATH.');
  }
}

export interface GitOptions extends RunOptions {
  /** Exit codes that are an answer and no failure, beside 0. */
  accept?: number[];
}

let found: { program: string; env: Env } | undefined;

async function locate(env: Env): Promise<typeof found> {
  const program = await findExecutable('git', env);
  const inherited = Object.entries(env).filter(([name]) => !LOCATES_A_REPOSITORY.test(name));
  return program ? { program, env: Object.fromEntries(inherited) } : undefined;
}

/** Runs git to its end. `env` adds to the usual environment. A failure carries git's own words. */
export async function git(args: string[], { accept = [], env, ...options }: GitOptions = {}): Promise<RunResult> {
  found ??= (await locate(process.env)) ?? (await locate(await loginEnv()));
  if (!found) throw new GitMissing();
  const result = await runProcess(found.program, [...SETTINGS, ...args], {
    ...options,
    env: { ...found.env, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', GIT_NO_LAZY_FETCH: '1', ...env },
  });
  if (result.code === 0 || accept.includes(result.code ?? -1)) return result;
  throw new Error(`git ${args[0]} failed: ${result.stderr.trim() || `it ended with ${result.code ?? result.signal}`}`);
}

/** The entries of output that was asked for with `-z`. */
export const entriesOf = ({ stdout }: RunResult): string[] => stdout.split('\0').slice(0, -1);

/** Input for `-z --stdin`. */
export const asEntries = (entries: string[]): string => entries.map((entry) => `${entry}\0`).join('');
