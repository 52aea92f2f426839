// The world that a program under test sees: a temporary home, and nothing inherited from this machine.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { findProgram } from '../../scripts/find-program.mjs';
import { writeFiles } from './temp';

export { ollamaPath } from '../../scripts/paths.mjs';

/** Command name → the file that it runs. */
export type Programs = Record<string, string>;

const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];
/** Linked one by one: a whole system folder on PATH could hold the developer's own agents. */
const SYSTEM_TOOLS =
  `awk basename bash cat chmod cp cut date diff dirname echo env false find getconf git grep gzip head
  hostname id kill ldd ln locale ls mkdir mktemp mv pgrep printenv printf ps pwd readlink realpath rm sed seq sh sleep
  sort stat stty tail tar tee touch tr true tty uname wc which whoami xargs`.split(/\s+/);

/** The one folder on PATH. A test installs or removes a program by changing it. */
export const binFolder = (home: string) => join(home, 'bin');

const isWindows = process.platform === 'win32';

/** What npm writes on Windows, where a link takes an administrator. */
const shim = (target: string) => `@${/\.[cm]?js$/.test(target) ? `"${process.execPath}" ` : ''}"${target}" %*\r\n`;

function windowsEnvironment(home: string): Record<string, string> {
  const { SystemRoot = '', ComSpec = '', PATHEXT = '', TEMP = '' } = process.env;
  const git = findProgram('git');
  const PATH = [binFolder(home), join(SystemRoot, 'System32'), ...(git ? [dirname(git)] : [])].join(delimiter);
  // Windows has to find these two under a profile.
  writeFiles(home, { 'AppData/Local/.keep': '', 'AppData/Roaming/.keep': '' });
  const profile = {
    USERPROFILE: home,
    APPDATA: join(home, 'AppData/Roaming'),
    LOCALAPPDATA: join(home, 'AppData/Local'),
  };
  return { ...profile, HOME: home, PATH, SystemRoot, ComSpec, PATHEXT, TEMP };
}

export function linkPrograms(home: string, programs: Programs): void {
  mkdirSync(binFolder(home), { recursive: true });
  for (const [name, target] of Object.entries(programs)) {
    rmSync(join(binFolder(home), name), { force: true });
    if (isWindows) writeFiles(binFolder(home), { [`${name}.cmd`]: shim(target) });
    else symlinkSync(target, join(binFolder(home), name));
  }
}

/** Furnishes `home` and returns a whole environment whose PATH holds git, the shell's tools and `programs`. */
export function isolatedEnvironment(home: string, programs: Programs = {}): Record<string, string> {
  const tools = SYSTEM_TOOLS.flatMap((name) => {
    const path = SYSTEM_FOLDERS.map((folder) => join(folder, name)).find(existsSync);
    return path ? [[name, path]] : [];
  });
  linkPrograms(home, { ...Object.fromEntries(tools), ...programs });
  if (isWindows) return windowsEnvironment(home);
  // A login shell reads /etc/profile, which puts the machine's folders on PATH, and then this file.
  // `.bashrc` is left for tests to write.
  writeFiles(home, { '.profile': `export PATH=${quote([binFolder(home)])}\n[ ! -f ~/.bashrc ] || . ~/.bashrc\n` });
  return { HOME: home, PATH: binFolder(home), SHELL: '/bin/bash', LANG: 'C.UTF-8' };
}
