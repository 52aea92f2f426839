import { spawnSync } from 'node:child_process';

/** Whether a process still runs. One that has ended and waits to be collected does not. */
export const isRunning = (pid: number): boolean =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
