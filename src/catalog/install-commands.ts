// A provider's own ways of being installed.
import type { InstallCommand, Manifest } from './schema';

/** `advice` is shown and never run. */
export type OwnInstall = InstallCommand & { advice?: string };

/** One package only, so that the words of "npm install a or brew install a" are never taken for packages. */
const ONE_PACKAGE =
  /^(sudo )?((npm|pnpm|bun|brew|pip3?|pipx|uv tool|cargo|go|gem) (install|add|i)( --?[\w-]+)* [\w@][\w@/.=-]*( --?[\w-]+)*)$/;
const VENDORS_SCRIPT = /^curl( -\w+)* https:\/\/[\w./-]+ \| (ba)?sh$/;

/** ADHDev's `install` is one line for a person to read. It is a command only if it has one of the usual forms. */
function fromLine(line: string, platform: NodeJS.Platform): OwnInstall {
  const [, sudo, words, tool] = ONE_PACKAGE.exec(line) ?? [];
  if (words) {
    const elevation = tool === 'npm' || (sudo && tool !== 'brew') ? 'on-failure' : 'never';
    return { command: words.split(' '), elevation };
  }
  if (VENDORS_SCRIPT.test(line) && platform !== 'win32') return { command: ['bash', '-o', 'pipefail', '-c', line] };
  return /^https?:\/\/\S+$/.test(line) ? { page: line } : { advice: line };
}

export function installCommands({ install }: Manifest, platform: NodeJS.Platform): OwnInstall[] {
  if (typeof install === 'string') return install.trim() ? [fromLine(install.trim(), platform)] : [];
  return (install ?? []).filter(({ os }) => !os || os.some((name) => name === platform));
}

/** For reading and copying. Muster itself runs the list. */
export const commandLine = (words: string[]): string =>
  words.map((word) => (/^[\w@%+=:,./\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '\\"')}"`)).join(' ');

export const describeInstall = ({ command, page, advice }: OwnInstall): string =>
  command ? commandLine(command) : (page ?? advice ?? '');
