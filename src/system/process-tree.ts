// No library finds the processes that have left their parent, or spares the user's browser.
import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { powerShell } from './env';

/** A program and all that it has started. */
export interface Tree {
  pid: number;
  /** The name of an environment variable that only this tree has. It finds those who left their parent and group. */
  mark?: string;
  /** Before this time its number was a stranger's. */
  since?: number;
  /** From this time on it may be one again. */
  until?: number;
}

export interface ProcessRow {
  pid: number;
  parent: number;
  /** Its process group and its session, where the system has them. */
  groups: number[];
  marked: boolean;
  /** When it started. Windows has no groups, reuses numbers within seconds and keeps a dead parent's, so there this tells. */
  born?: number;
  /** Its command line, where that was read. */
  command?: string;
}

/** A listing with every environment is a few megabytes on a busy desktop. */
const MAX_LISTING_BYTES = 256 * 1024 * 1024;
/** PowerShell takes a second or two, and far longer while a virus scanner looks on. */
const LISTING_MS = 30_000;

const output = async (command: string, args: string[]) =>
  (await promisify(execFile)(command, args, { maxBuffer: MAX_LISTING_BYTES, timeout: LISTING_MS, windowsHide: true }))
    .stdout;

/** Empty for a process that has just gone or is another user's. */
const procFile = (pid: string, name: string) => readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '');

async function procStat(pid: string) {
  const text = await procFile(pid, 'stat');
  const [state, parent, group, session, ...rest] = text.slice(text.lastIndexOf(')') + 2).split(' ');
  if (!state || state === 'Z') return undefined;
  return { parent: Number(parent), groups: [Number(group), Number(session)], started: Number(rest[15]) };
}

async function listLinux(marks: string[]): Promise<ProcessRow[]> {
  const since = (await procStat('self'))?.started ?? 0;
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const rows = pids.map(async (pid) => {
    const stat = await procStat(pid);
    if (!stat) return [];
    // What is older than this process cannot be ours, so its environment is not read.
    const read = async (name: string) => (stat.started >= since ? procFile(pid, name) : '');
    const [environment, command] = await Promise.all([marks.length ? read('environ') : '', read('cmdline')]);
    const marked = marks.some((mark) => environment.includes(`${mark}=`));
    return { pid: Number(pid), ...stat, marked, command: command.replaceAll('\0', ' ') };
  });
  return (await Promise.all(rows)).flat();
}

const ROW = /^ *(\d+) +(\d+) +(\d+)(.*)$/gm;
/** Windows counts time in steps of 100 ns from the year 1601. */
const fromFileTime = (steps: number) => steps / 10_000 - 11_644_473_600_000;

/** Reads lines of `pid parent group command-and-environment`. On Windows the third is when it started. */
export function parseListing(text: string, marks: string[], platform: NodeJS.Platform): ProcessRow[] {
  return [...text.matchAll(ROW)].map(([, pid, parent, third, rest = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    ...(platform === 'win32' ? { groups: [], born: fromFileTime(Number(third)) } : { groups: [Number(third)] }),
    marked: marks.some((mark) => rest.includes(`${mark}=`)),
    command: rest.trim(),
  }));
}

const WINDOWS_LISTING = `Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { '{0} {1} {2} {3}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc(), ($_.CommandLine -replace '\\s', ' ') }`;

async function listProcesses(marks: string[], platform: NodeJS.Platform): Promise<ProcessRow[]> {
  if (platform === 'linux') return listLinux(marks);
  const { command, args } =
    platform === 'win32'
      ? powerShell(WINDOWS_LISTING)
      : { command: '/bin/ps', args: ['-xEww', '-o', 'pid=,ppid=,pgid=,command='] };
  return parseListing(await output(command, args), marks, platform);
}

const BROWSER =
  /^(?:"[^"]*\\|\S*[\\/])?(?:(?:google-)?chrome|chromium|firefox|brave|msedge|opera|vivaldi)(?:-(?:bin|esr|stable|browser))?(?:\.exe)?"?(?: |$)|^\S*\/Applications\/(?:Google Chrome|Chromium|Firefox|Brave Browser|Microsoft Edge|Opera|Vivaldi|Safari|Arc)\.app\/Contents\/MacOS\//i;
/** A browser's own helper, or a browser that a program drives. */
const NOT_THE_USERS = / --?(?:type=|contentproc|headless|remote-debugging|user-data-dir|profile |marionette|juggler)/;

/** An agent that opens a page, as for a sign-in, may be the one to start the browser in which the user then works. */
const isUsersBrowser = ({ command = '' }: ProcessRow) => BROWSER.test(command) && !NOT_THE_USERS.test(command);

function withDescendants(rows: ProcessRow[], chosen: (row: ProcessRow) => boolean): Set<ProcessRow> {
  const found = new Set(rows.filter(chosen));
  for (const { pid, born = 0 } of found) {
    for (const row of rows) if (row.parent === pid && (row.born ?? 0) >= born) found.add(row);
  }
  return found;
}

/** Windows stamps a process by a clock that ticks 64 times a second. */
const TICK_MS = 20;

export function membersOf(trees: Tree[], rows: ProcessRow[]): ProcessRow[] {
  const alive = new Set(rows.map((row) => row.pid));
  const isIn = ({ pid, since = 0, until }: Tree, { born, ...row }: ProcessRow) =>
    [row.pid, row.parent, ...row.groups].includes(pid) &&
    (born === undefined
      ? !(until && alive.has(pid))
      : born >= since - TICK_MS && born <= (until ?? Infinity) + TICK_MS);
  const members = withDescendants(rows, (row) => row.marked || trees.some((tree) => isIn(tree, row)));
  const isRoot = (row: ProcessRow) => trees.some(({ pid }) => pid === row.pid);
  const spared = withDescendants(rows, (row) => members.has(row) && !isRoot(row) && isUsersBrowser(row));
  return [...members].filter((row) => row.pid !== process.pid && !spared.has(row));
}

function signal(processes: Tree[], name: NodeJS.Signals): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, name);
    } catch {
      // It has ended by itself.
    }
  }
}

/** A process can fork between a listing and its own end, so the listing is repeated, up to this often. */
const KILL_ROUNDS = 5;

/** Asks every process of the trees to end, awaits `grace` if there was any, and kills those that are left. */
export async function endTrees(trees: Tree[], grace: () => Promise<unknown>): Promise<void> {
  const { platform } = process;
  const marks = trees.flatMap(({ mark }) => mark ?? []);
  // On Windows any signal kills at once, and a later process of the same number is a stranger.
  const asOfNow = (among: Tree[]) =>
    platform === 'win32' ? among.map((tree) => ({ ...tree, until: tree.until ?? Date.now() })) : among;
  const find = async (among: Tree[]): Promise<Tree[]> => {
    const known = asOfNow(among);
    const rows = await listProcesses(marks, platform).catch(() => []);
    // Without a listing, at least the roots end.
    if (!rows.length) return among.filter(({ until }) => !until);
    return membersOf(known, rows).map(({ pid, born }) => ({ pid, since: born }));
  };
  let members = await find(trees);
  if (!members.length) return;
  signal(members, 'SIGTERM');
  const roots = asOfNow(trees);
  members = asOfNow(members);
  await grace();
  for (let round = 0; round < KILL_ROUNDS && members.length; round++) {
    // Those seen before count as roots: their parent may have ended meanwhile.
    const left = await find([...roots, ...members]);
    signal(left, 'SIGKILL');
    members = asOfNow(left);
  }
}
