// How long the agent picker takes to show every provider, beside VS Code's own language picker in the same window.
import { main } from '../../scripts/main';
import { until } from '../../test/support/until';
import { openWorkbench, type Workbench } from '../../test/support/workbench';
import { median } from '../figures';

const ROUNDS = 9;
const TARGET_MS = 100;

/** From the click on a command in the palette to the first row that says `text`, by the page's own clock. */
async function timeOpening({ page, runCommand }: Workbench, command: string, text: string): Promise<number> {
  await page.evaluate(`void (window.timing = new Promise((resolve) => {
    let start;
    addEventListener('click', () => (start = performance.now()), true);
    new MutationObserver((_, observer) => {
      if (!start || !document.querySelector('.quick-input-list')?.textContent.includes(${JSON.stringify(text)})) return;
      observer.disconnect();
      resolve(performance.now() - start);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  }))`);
  await runCommand(command);
  const ms = await page.evaluate<number>('window.timing');
  await page.locator('.quick-input-progress .monaco-progress-container.infinite').waitFor({ state: 'detached' });
  await page.keyboard.press('Escape');
  return ms;
}

main(async () => {
  const workbench = await openWorkbench({ builtIns: ['markdown-basics'] });
  try {
    await workbench.openFile('README.md');
    await until('activation', () => workbench.logs().includes('_doActivateExtension muster.muster'));
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round <= ROUNDS; round++) {
      theirs.push(await timeOpening(workbench, 'Change Language Mode', 'Auto Detect'));
      ours.push(await timeOpening(workbench, 'Muster: New Chat With', 'Claude Code'));
    }
    const row = ([first, ...later]: number[]) => ({
      'first (ms)': Math.round(first!),
      'later (ms)': Math.round(median(later)),
    });
    console.table({ [`the agent picker (target ${TARGET_MS})`]: row(ours), 'the language picker': row(theirs) });
    console.log(`Ratio of the later openings: ${(median(ours.slice(1)) / median(theirs.slice(1))).toFixed(2)}`);
  } finally {
    await workbench.close();
  }
});
