import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { inHome, newTerminalSession, terminalIn } from '../../test/support/terminal-tab';
import { noted, TUI_PROGRAM, tuiProvider } from '../../test/support/terminal-window';
import { openWorkbench, type Workbench } from '../../test/support/workbench';
import { median, timed } from '../figures';

const MEGABYTES = 50;
const SAMPLE_MS = 50;
const REST_MS = 2000;
const FLOOD_TIMEOUT_MS = 120_000;

const residentMb = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
const spread = (times: number[]) => `${median(times).toFixed(0)} / ${Math.max(...times).toFixed(0)}`;

/** While `work` runs: how long the window and the extension host take to answer, and the extension host's memory. */
async function watch(w: Workbench, name: string, work: () => Promise<unknown>) {
  const [host] = w.extensionHosts();
  const listener = new URL('/', noted(w.folder, 'url')[0]);
  const samples = { window: [] as number[], host: [] as number[], memory: [] as number[] };
  let done = false;
  const working = timed(work).finally(() => (done = true));
  while (!done) {
    samples.window.push(await timed(() => w.page.evaluate('0')));
    samples.host.push(await timed(async () => (await fetch(listener)).text()));
    samples.memory.push(residentMb(host!));
    await sleep(SAMPLE_MS);
  }
  return {
    '': name,
    seconds: +((await working) / 1000).toFixed(1),
    'window ms (median / worst)': spread(samples.window),
    'extension host ms': spread(samples.host),
    'its peak MB': Math.round(Math.max(...samples.memory)),
  };
}

export async function measureFlood(): Promise<void> {
  const settings = {
    'terminal.integrated.defaultLocation': 'editor',
    'terminal.integrated.shellIntegration.enabled': false,
  };
  const w = await openWorkbench({ programs: TUI_PROGRAM, homeFiles: inHome(tuiProvider()), settings });
  const terminal = terminalIn(w);
  const flood = async () => {
    await terminal.submit(`flood ${MEGABYTES}`);
    await terminal.screen.filter({ hasText: 'Flooded.' }).waitFor({ state: 'hidden' });
    await terminal.shows('Flooded.', FLOOD_TIMEOUT_MS);
  };
  try {
    await newTerminalSession(w, 'Scripted TUI');
    await terminal.shows('Scripted terminal');
    const rows = [await watch(w, 'at rest', () => sleep(REST_MS))];
    for (const name of ['Muster', 'Muster, again']) rows.push(await watch(w, name, flood));
    await w.runCommand('Terminal: Create New Terminal');
    await terminal.shows(/[$#]\s*$/);
    await terminal.submit('scripted-tui');
    await terminal.shows('Scripted terminal');
    rows.push(await watch(w, 'VS Code’s own terminal', flood));
    console.table(rows);
  } finally {
    await w.close();
  }
}
