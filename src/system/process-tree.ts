import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** A program and all that it has started. */
export interface Tree {
  pid: number;
  /** The name of an environment variable that only this tree has. It finds those who left their parent and group. */
  mark?: string;
  /** The root is gone, so its number may be a stranger's by now. */
  exited?: boolean;
}

export interface ProcessRow {
  pid: number;
  parent: number;
  /** Its process group and its session, where the system has them. */
  groups: number[];
  marked: boolean;
  /** Its command line, where that was read. */
  command?: string;
}

/** A listing with every environment is a few megabytes on a busy desktop. */
const MAX_LISTING_BYTES = 256 * 1024 * 1024;

const output = async (command: string, args: string[]) =>
  (await promisify(execFile)(command, args, { maxBuffer: MAX_LISTING_BYTES, windowsHide: true })).stdout;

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

/** Reads lines of `pid parent [group] [command and environment]`. */
export function parseListing(text: string, marks: string[]): ProcessRow[] {
  return [...text.matchAll(/^ *(\d+) +(\d+)(?: +(\d+))?(.*)$/gm)].map(([, pid, parent, group, rest = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    groups: group ? [Number(group)] : [],
    marked: marks.some((mark) => rest.includes(`${mark}=`)),
    command: rest.trim(),
  }));
}

/** Windows keeps a dead parent's number, which finds orphans. One that is older than its "parent" had another. */
const WINDOWS_LISTING = `$all = Get-CimInstance Win32_Process; $born = @{}
foreach ($p in $all) { $born[$p.ProcessId] = $p.CreationDate }
foreach ($p in $all) { if ($p.CreationDate -ge $born[$PID].AddSeconds(-AGE) -and $p.CreationDate -ge $born[$p.ParentProcessId]) { '{0} {1} 0 {2}' -f $p.ProcessId, $p.ParentProcessId, ($p.CommandLine -replace '\\s', ' ') } }`;

/** Room for the time that PowerShell takes to start. */
const LISTING_START_SECONDS = 10;

async function listProcesses(marks: string[]): Promise<ProcessRow[]> {
  if (process.platform === 'linux') return listLinux(marks);
  const script = WINDOWS_LISTING.replace('AGE', String(Math.ceil(process.uptime()) + LISTING_START_SECONDS));
  const listing =
    process.platform === 'win32'
      ? output('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script])
      : output('/bin/ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,command=']);
  return parseListing(await listing, marks);
}

const BROWSER =
  /^(?:"[^"]*\\|\S*[\\/])?(?:(?:google-)?chrome|chromium|firefox|brave|msedge|opera|vivaldi)(?:-(?:bin|esr|stable|browser))?(?:\.exe)?"?(?: |$)|^\S*\/Applications\/(?:Google Chrome|Chromium|Firefox|Brave Browser|Microsoft Edge|Opera|Vivaldi|Safari|Arc)\.app\/Contents\/MacOS\//i;
/** A browser's own helper, or a browser that a program drives. */
const NOT_THE_USERS = / --?(?:type=|contentproc|headless|remote-debugging|user-data-dir|profile |marionette|juggler)/;

/** An agent that opens a page, as for a sign-in, may be the one to start the browser in which the user then works. */
const isUsersBrowser = ({ command = '' }: ProcessRow) => BROWSER.test(command) && !NOT_THE_USERS.test(command);

function withDescendants(rows: ProcessRow[], chosen: (row: ProcessRow) => boolean): Set<number> {
  const found = new Set(rows.filter(chosen).map((row) => row.pid));
  for (const pid of found) for (const row of rows) if (row.parent === pid) found.add(row.pid);
  return found;
}

export function membersOf(trees: Tree[], rows: ProcessRow[]): number[] {
  const alive = new Set(rows.map((row) => row.pid));
  const roots = new Set(trees.filter(({ pid, exited }) => !(exited && alive.has(pid))).map(({ pid }) => pid));
  const belongs = (row: ProcessRow) => row.marked || [row.pid, row.parent, ...row.groups].some((id) => roots.has(id));
  const members = withDescendants(rows, belongs);
  const spared = withDescendants(rows, (row) => members.has(row.pid) && !roots.has(row.pid) && isUsersBrowser(row));
  return [...members].filter((pid) => pid !== process.pid && !spared.has(pid));
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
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
  const marks = trees.flatMap(({ mark }) => mark ?? []);
  const find = async (among: Tree[]) => membersOf(among, await listProcesses(marks).catch(() => among.map(asOnlyRow)));
  let members = await find(trees);
  if (!members.length) return;
  signal(members, 'SIGTERM');
  await grace();
  for (let round = 0; round < KILL_ROUNDS && members.length; round++) {
    // Those seen before count as roots: their parent may have ended meanwhile.
    members = await find([...trees, ...members.map((pid) => ({ pid }))]);
    signal(members, 'SIGKILL');
  }
}

/** Without a listing, at least the known processes end. */
const asOnlyRow = ({ pid }: Tree): ProcessRow => ({ pid, parent: 0, groups: [], marked: false });
