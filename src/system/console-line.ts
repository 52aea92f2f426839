import crossSpawn from 'cross-spawn';
import type { Env } from './env';

interface Parsed {
  command: string;
  args: string[];
  options: { windowsVerbatimArguments?: boolean };
}

/**
 * What a terminal is to start. On Windows a `.cmd` goes through `cmd.exe`, quoted as for every other program of Muster's.
 * So does VS Code's own Node, which has a console there only if its parent has one.
 */
export function consoleLine(program: { command: string; args: string[]; env?: Env; cwd?: string }) {
  const { command, args, env, cwd } = program;
  const { _parse: parse } = crossSpawn as unknown as { _parse(...call: unknown[]): Parsed };
  const parsed = parse(command, args, { env, cwd, forceShell: command === process.execPath });
  return [parsed.command, parsed.options.windowsVerbatimArguments ? parsed.args.join(' ') : parsed.args] as const;
}
