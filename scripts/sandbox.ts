import { spawnSync } from 'node:child_process';

export type CommandLine = [command: string, ...args: string[]];

const UNSHARE: CommandLine = [
  'unshare',
  ...(process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps']),
  ...['--net', '--pid', '--fork', '--kill-child', '--mount-proc'],
  // The shell stays as process 1, to collect orphans: one that nobody collects looks alive for ever.
  ...['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"; exit $?', 'sh'],
];

let available: boolean | undefined;

export const canSandbox = () => (available ??= spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'true']).status === 0);

/** Where Linux allows it, runs a command with loopback as its only network, and with no process outliving it. */
export const sandboxed = (line: CommandLine): CommandLine => (canSandbox() ? [...UNSHARE, ...line] : line);
