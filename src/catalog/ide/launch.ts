// Starts an IDE with its debugging port, and sees whether it is running without one.
import spawn from 'cross-spawn';
import { once } from 'node:events';
import { join, posix } from 'node:path';
import { Failure } from '../../core/notice';
import type { Env } from '../../system/env';
import { findExecutable } from '../../system/executables';
import { runProcess } from '../../system/processes';
import type { Provider } from '../provider';
import type { IdeFields } from './schema';

const LIST_TIMEOUT_MS = 5000;
/** Linux keeps this much of a process's name. */
const LINUX_NAME_CHARS = 15;

type Platform = NodeJS.Platform;

/** `location` is the IDE's command, its program or its macOS app. */
export function launchLine(location: string, port: number, platform: Platform): string[] {
  const flag = `--remote-debugging-port=${port}`;
  return platform === 'darwin' && location.endsWith('.app')
    ? ['open', '-a', location, '--args', flag]
    : [location, flag];
}

/** With these, an editor's program would run as plain Node, or hand over to the editor that Muster runs in. */
export const withoutEditorVariables = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !/^(ELECTRON_|VSCODE_|NODE_OPTIONS$)/i.test(name)));

export const processListLine = (platform: Platform): string[] =>
  platform === 'win32' ? ['tasklist', '/fo', 'csv', '/nh'] : ['ps', '-A', '-o', 'comm='];

/** Whole names only: "code" is not "code-server". */
export function listsProcess(listing: string, { processNames }: IdeFields, platform: Platform): boolean {
  const names = [processNames?.[platform as 'linux'] ?? []].flat();
  const isIt = (line: string, name: string) => {
    if (platform === 'win32') return line.toLowerCase().startsWith(`"${name.toLowerCase()}"`);
    if (platform === 'darwin') return posix.basename(line) === name || line.includes(`/${name}.app/Contents/MacOS/`);
    return line === name.slice(0, LINUX_NAME_CHARS);
  };
  return listing.split('\n').some((line) => names.some((name) => isIt(line.trim(), name)));
}

export async function isRunning({ manifest }: Provider, env: Env, platform = process.platform): Promise<boolean> {
  if (!manifest.processNames?.[platform as 'linux']) return false;
  const [command, ...args] = processListLine(platform);
  const { stdout } = await runProcess(command!, args, { env, timeoutMs: LIST_TIMEOUT_MS });
  return listsProcess(stdout, manifest, platform);
}

/** The IDE is the user's from then on: it outlives this window. */
export async function launchIde({ name, manifest }: Provider, location: string, port: number, env: Env): Promise<void> {
  const [program, ...args] = launchLine(location, port, process.platform);
  // On Linux a provider's paths are folders.
  const inside = manifest.cli ? [join(location, 'bin', manifest.cli), join(location, manifest.cli)] : [];
  const found = await Promise.all([program!, ...inside].map((candidate) => findExecutable(candidate, env)));
  const command = found.find(Boolean);
  if (!command) throw new Failure(`The program of ${name} was not found in ${location}.`);
  const child = spawn(command, args, { env: withoutEditorVariables(env), detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
}
