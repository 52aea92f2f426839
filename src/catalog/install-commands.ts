// A provider's own ways of being installed.
import type { InstallCommand, Manifest } from './schema';

/** ADHDev's `install` is one line for a person to read, which may be prose. It is shown and never run. */
export type OwnInstall = InstallCommand & { advice?: string };

export function installCommands({ install }: Manifest, platform: NodeJS.Platform): OwnInstall[] {
  if (typeof install === 'string') return [{ advice: install }];
  return (install ?? []).filter(({ os }) => !os || os.some((name) => name === platform));
}

/** For reading and copying. Muster itself runs the list. */
export const commandLine = (words: string[]): string =>
  words.map((word) => (/^[\w@%+=:,./\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '\\"')}"`)).join(' ');

export const describeInstall = ({ command, page, advice }: OwnInstall): string =>
  command ? commandLine(command) : (page ?? advice ?? '');
