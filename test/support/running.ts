import { spawnSync } from 'node:child_process';

/** Whether a process still runs. One that has ended and waits to be collected does not. */
export function isRunning(pid: number): boolean {
  if (process.platform !== 'win32') {
    return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
  }
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
