// A desktop VS Code in place of code-server. `npm test` turns the version in TEST_VSCODE into the path of its program.
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import spawn from 'cross-spawn';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Server } from './code-server';
import { killTree } from './processes';
import { until } from './until';

export const desktopProgram = process.env.TEST_VSCODE ?? '';

/** The system's own dialogs and menus are out of a test's reach. */
export const DESKTOP_SETTINGS = {
  'window.titleBarStyle': 'custom',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'files.simpleDialog.enable': true,
  'update.mode': 'none',
};

const QUIET_FLAGS = ['--no-sandbox', '--disable-gpu', '--use-inmemory-secretstorage', '--skip-release-notes'];

interface DesktopOptions {
  env: Record<string, string>;
  folder: string;
  /** VSIX files. */
  extensions: string[];
  workspaceTrust: boolean;
}

/** The result's port is the debugging port. */
export async function startDesktop(program: string, profile: string, options: DesktopOptions): Promise<Server> {
  const { DISPLAY, XAUTHORITY } = process.env;
  const env = { ...options.env, DISPLAY, XAUTHORITY };
  const places = ['--user-data-dir', join(profile, 'data'), '--extensions-dir', join(profile, 'extensions')];
  for (const vsix of options.extensions) {
    const cli = resolveCliPathFromVSCodeExecutablePath(program);
    const { status, stderr } = spawn.sync(cli, [...places, '--install-extension', vsix], { env });
    if (status !== 0) throw new Error(`VS Code did not install ${vsix}:\n${stderr}`);
  }
  const trust = options.workspaceTrust ? [] : ['--disable-workspace-trust'];
  const child = spawn(program, [...places, ...QUIET_FLAGS, ...trust, '--remote-debugging-port=0', options.folder], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  const kill = () => child.exitCode === null && child.signalCode === null && killTree(child.pid!);
  process.once('exit', kill);
  let log = '';
  child.stderr!.on('data', (text) => (log += text));
  const [, port] = await until('its debugging port', () => {
    if (child.exitCode !== null) throw new Error(`VS Code exited:\n${log}`);
    return /DevTools listening on ws:\/\/127\.0\.0\.1:(\d+)/.exec(log);
  });
  return { pid: child.pid!, port: Number(port), stop: async () => void (kill(), await exited) };
}
