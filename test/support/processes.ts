import { execFileSync, spawnSync } from 'node:child_process';

export interface ProcessRow {
  pid: number;
  parent: number;
  command: string;
}

/** Every living process below `ancestor`. */
export function descendantsOf(ancestor: number): ProcessRow[] {
  const table = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8', maxBuffer: Infinity });
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(([, pid, parent, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
  const below = (pid: number): ProcessRow[] =>
    rows.filter((row) => row.parent === pid).flatMap((row) => [row, ...below(row.pid)]);
  return below(ancestor);
}

/** Kills a process that the test started, and everything below it. */
export function killTree(root: number): void {
  if (process.platform === 'win32') return void spawnSync('taskkill', ['/pid', String(root), '/t', '/f']);
  for (const pid of [root, ...descendantsOf(root).map((row) => row.pid)]) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It ended by itself since the listing.
    }
  }
}
