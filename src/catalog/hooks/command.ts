// The command that an agent runs for each event. Codex has the user review it whenever it changes,
// so it holds no path, port or token: the variables below bring those, and only inside Muster.

/** The script that passes an event on. */
export const SCRIPT_VARIABLE = 'MUSTER_HOOK';
/** Where it goes, token included. No part of the name looks secret, since some agents hide those from hooks. */
export const URL_VARIABLE = 'MUSTER_HOOK_URL';
export const HOOK_VARIABLES = [SCRIPT_VARIABLE, URL_VARIABLE];

/** Marks what Muster installed. Raising it replaces every installed hook. */
export const HOOK_VERSION = 'v1';

const POWERSHELL = 'powershell.exe -NoProfile -NonInteractive -InputFormat None -EncodedCommand ';

/** The provider's id as it may stand in a command, a URL or a file name. */
export const sourceOf = (providerId: string): string => providerId.replace(/[^\w.-]/g, '_');

/** What `{name}` stands for. */
export const ownName = (providerId: string): string => `muster-${sourceOf(providerId)}`;

export function hookCommand(providerId: string, event: string, stdout?: object, platform = process.platform): string {
  const words = `${HOOK_VERSION} ${sourceOf(providerId)} ${event}`;
  const output = stdout && `'${JSON.stringify(stdout)}'`;
  if (platform !== 'win32') {
    // Also valid in fish, for agents that use the login shell.
    return `test -f "$${SCRIPT_VARIABLE}" && /bin/sh "$${SCRIPT_VARIABLE}" ${words}; ${output ? `echo ${output}` : 'exit 0'}`;
  }
  // One bare call is all that Git Bash, cmd and PowerShell read alike.
  const script = `if($env:${SCRIPT_VARIABLE}){& "$env:${SCRIPT_VARIABLE}" ${words} };${output ? `${output};` : ''}exit 0`;
  return POWERSHELL + Buffer.from(script, 'utf16le').toString('base64');
}

/** Whether some version of Muster wrote this command for this provider. */
export function isOwnCommand(command: unknown, providerId: string): boolean {
  if (typeof command !== 'string') return false;
  const plain = command.startsWith(POWERSHELL)
    ? Buffer.from(command.slice(POWERSHELL.length), 'base64').toString('utf16le')
    : command;
  return new RegExp(`${SCRIPT_VARIABLE}" v\\d+ (\\S+) `).exec(plain)?.[1] === sourceOf(providerId);
}
