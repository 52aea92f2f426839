// The same work as a user sees it: from an input event to the result in the page, by the page's own clock.
import type { Page } from 'playwright-core';
import { openWorkbench, type Workbench } from '../../test/support/workbench';
import { median } from '../figures';
import { CHATS } from './corpus';

const ROUNDS = 5;
const CHANGE_MS = 5000;
/** VS Code holds back a tree's change that comes within 200 ms of the last. No one clicks that fast. */
const BETWEEN_CLICKS_MS = 300;
/** No two neighbours have the same results. */
const QUERIES = ['addEventL', 'e', '模块', 'returns the value', 'zanzibar', 'ystemDirectoryHan', '龘', 'callback'];

/** The milliseconds from the last input that `act` makes until the elements of `selector` say something else. */
async function timeChange(page: Page, selector: string, act: () => Promise<unknown>): Promise<number> {
  await page.evaluate(`void (window.timing = new Promise((resolve, reject) => {
    const shown = () => [...document.querySelectorAll(${JSON.stringify(selector)})].map((row) => row.textContent).join();
    const before = shown();
    let start;
    setTimeout(() => reject(new Error('Nothing changed after the input at ' + start + ': ' + shown())), ${CHANGE_MS});
    for (const type of ['input', 'click']) addEventListener(type, () => (start = performance.now()), true);
    new MutationObserver((_, observer) => {
      if (!start || !shown() || shown() === before) return;
      observer.disconnect();
      resolve(performance.now() - start);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  }))`);
  await act();
  return page.evaluate('window.timing');
}

async function timeOpening(workbench: Workbench, name: keyof typeof CHATS): Promise<number> {
  const row = workbench.treeRows('History').filter({ hasText: `The ${name} chat` });
  await row.hover();
  const start = Date.now();
  await row.click();
  await workbench.frameWith(`p:has-text("${CHATS[name].last}")`);
  const ms = Date.now() - start;
  await workbench.runCommand('Muster: Close Session');
  await workbench.page.locator('.tab').waitFor({ state: 'detached' });
  return ms;
}

export async function timeEditor(home: string, folder: string) {
  const workbench = await openWorkbench({ folder, env: { MUSTER_HOME: home } });
  const { page, runCommand, quickInput, quickPickRows } = workbench;
  try {
    await runCommand('Muster: Focus on History View');
    await workbench.treeRow(/The long chat/).waitFor();
    const history = [];
    for (let round = 0; round < ROUNDS * 2; round++) {
      await page.waitForTimeout(BETWEEN_CLICKS_MS);
      await workbench.treeRows('History').first().hover();
      const button = page.getByRole('button', {
        name: round % 2 ? 'Show History of This Folder' : 'Show History of All Folders',
      });
      history.push(await timeChange(page, '.pane .monaco-list-row .label-description', () => button.click()));
    }

    await runCommand('Muster: Search Sessions');
    await quickPickRows.filter({ hasText: 'The long chat' }).waitFor();
    const searches = [];
    for (const query of QUERIES) {
      searches.push(
        await timeChange(page, '.quick-input-list .monaco-list-row .label-name', () => quickInput.fill(query)),
      );
    }
    await page.keyboard.press('Escape');

    const opening = { short: [] as number[], long: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const name of ['short', 'long'] as const) opening[name].push(await timeOpening(workbench, name));
    }
    const [short, long] = [median(opening.short), median(opening.long)];
    return {
      'the history, from a click to its rows (target 100)': median(history),
      'search, from a key to its rows (target 50)': median(searches),
      'opening a chat of 10 messages': short,
      'opening a chat of 10,000 messages': long,
      'the ratio of those two (target 1.5)': long / short,
    };
  } finally {
    await workbench.close();
  }
}
