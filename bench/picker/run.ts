// How long the agent picker takes to show every provider, beside VS Code's own language picker in the same window.
import { main } from '../../scripts/main';
import { until } from '../../test/support/until';
import { openWorkbench, type Workbench } from '../../test/support/workbench';
import { median } from '../figures';
import { msUntilShown } from '../on-screen';

/** A window opens its first picker only once, so it takes several for a median. */
const WINDOWS = 5;
const ROUNDS = 4;
const TARGET_MS = 100;

async function timeOpening({ page, runCommand }: Workbench, command: string, text: string): Promise<number> {
  const ms = await msUntilShown(page, '.quick-input-widget:not([style*="display: none"]) .monaco-list', text, () =>
    runCommand(command),
  );
  await page.locator('.quick-input-progress .monaco-progress-container.infinite').waitFor({ state: 'detached' });
  await page.keyboard.press('Escape');
  return ms;
}

async function timeWindow(): Promise<Record<'ours' | 'theirs', number[]>> {
  const workbench = await openWorkbench({ builtIns: ['markdown-basics'] });
  try {
    await workbench.openFile('README.md');
    await until('activation', () => workbench.logs().includes('_doActivateExtension muster.muster'));
    const [ours, theirs]: [number[], number[]] = [[], []];
    while (ours.length < ROUNDS) {
      theirs.push(await timeOpening(workbench, 'Change Language Mode', 'Auto Detect'));
      ours.push(await timeOpening(workbench, 'Muster: New Chat With', 'Claude Code'));
    }
    return { ours, theirs };
  } finally {
    await workbench.close();
  }
}

main(async () => {
  const windows: Awaited<ReturnType<typeof timeWindow>>[] = [];
  while (windows.length < WINDOWS) windows.push(await timeWindow());
  const row = (whose: 'ours' | 'theirs') => ({
    'first (ms)': Math.round(median(windows.map((times) => times[whose][0]!))),
    'later (ms)': Math.round(median(windows.flatMap((times) => times[whose].slice(1)))),
  });
  console.table({ [`the agent picker (target ${TARGET_MS})`]: row('ours'), 'the language picker': row('theirs') });
});
