// What the benchmarks measure with. Linux only: it reads /proc.
import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_CPU_TICK = 10;

export const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]!;

function statOf(pid: number | string) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return { parent: fields[1], ticks: Number(fields[11]) + Number(fields[12]) };
}

/** CPU milliseconds used so far by one process, without its children. */
export const ownCpuMs = (pid: number): number => statOf(pid).ticks * MS_PER_CPU_TICK;

export const residentMB = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000;

/** CPU milliseconds used so far by everything that this process started: browser, server, extension host, agent. */
export function cpuMs(except: number[] = []): number {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && !except.includes(Number(name)));
  const stats = pids.flatMap((pid) => {
    try {
      return [{ pid, ...statOf(pid) }];
    } catch {
      return []; // It exited between the listing and the read.
    }
  });
  const below = (parent: string): number =>
    stats.filter((stat) => stat.parent === parent).reduce((sum, stat) => sum + stat.ticks + below(stat.pid), 0);
  return below(String(process.pid)) * MS_PER_CPU_TICK;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
