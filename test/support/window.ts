// What a user can do in one VS Code window.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame, Locator, Page } from 'playwright-core';
import { projectRoot } from '../../scripts/paths.mjs';
import { until } from './until';

export const testResults = join(projectRoot, 'test-results');

/** A cold start on two busy cores. */
const START_TIMEOUT_MS = 60_000;
/** The palette lists only what is registered when it opens, so it is opened anew after this long. */
const PALETTE_RETRY_MS = 1500;

const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

export type Window = ReturnType<typeof driveWindow>;

export function driveWindow(page: Page) {
  const quickInput = page.locator('.quick-input-widget .quick-input-box input');
  const quickPickRows = page.locator('.quick-input-list .monaco-list-row');

  /** Waits until VS Code has started its extension host and knows every extension's contributions. */
  async function ready(): Promise<void> {
    const started = `performance.getEntriesByName('code/didLoadExtensions').length > 0`;
    await until('VS Code to start', () => page.evaluate(started).catch(() => false), START_TIMEOUT_MS);
    await page.locator('.part.statusbar').waitFor();
  }

  /** Runs a command by its title in the palette, such as "Muster: New Chat". A final "…" may be left out. */
  async function runCommand(title: string): Promise<void> {
    const hasText = new RegExp(`(^|: )${escaped(title)}(…|\\.{3})?$`);
    const row = quickPickRows.locator('.label-name', { hasText }).first();
    await until(`the command "${title}"`, async () => {
      // Taking the focus closes a stale palette and leaves any webview or terminal, which would keep the key.
      await page.locator('.part.statusbar').focus();
      await page.keyboard.press('F1');
      try {
        await quickInput.fill(`>${title}`, { timeout: PALETTE_RETRY_MS });
        await row.click({ timeout: PALETTE_RETRY_MS });
        return true;
      } catch {
        return false;
      }
    });
  }

  /** Waits for a visible frame, such as a webview, that holds `selector`. */
  const frameWith = (selector: string, timeoutMs?: number): Promise<Frame> =>
    until(`a frame with ${selector}`, async () => (await framesWith(selector))[0], timeoutMs);

  /** The frames that show `selector` right now. A hidden tab's webview is not among them. */
  async function framesWith(selector: string): Promise<Frame[]> {
    const isShown = async (frame: Frame): Promise<boolean> => {
      const parent = frame.parentFrame();
      return !parent || ((await (await frame.frameElement()).isVisible()) && isShown(parent));
    };
    const shows = async (frame: Frame) => (await frame.locator(selector).first().isVisible()) && isShown(frame);
    const frames = page.frames();
    // A frame can go away while it is asked.
    const showing = await Promise.all(frames.map((frame) => shows(frame).catch(() => false)));
    return frames.filter((_, index) => showing[index]);
  }

  return {
    page,
    quickInput,
    quickPickRows,
    ready,
    runCommand,
    frameWith,
    framesWith,

    /** Clicks the row of the open quick pick that holds this text. */
    pick: (text: string | RegExp) => quickPickRows.filter({ hasText: text }).first().click(),

    /** Types into the open input box, or into a quick pick's filter, and presses Enter. */
    async answerInput(text: string): Promise<void> {
      await quickInput.fill(text);
      await quickInput.press('Enter');
    },

    /** Opens a file of the workspace through Quick Open. */
    async openFile(name: string): Promise<void> {
      await runCommand('Go to File');
      await quickInput.fill(name);
      const base = name.split('/').at(-1)!;
      await quickPickRows.filter({ hasText: base }).first().click();
      await page.locator('.tab.active', { hasText: base }).first().waitFor();
    },

    /** A row of any tree, by its accessible name. */
    treeRow: (name: string | RegExp): Locator => page.getByRole('treeitem', { name }),

    /** The rows of the view with this title, such as "Sessions". */
    treeRows: (view: string): Locator =>
      page.locator('.pane', { has: page.locator('.pane-header', { hasText: view }) }).getByRole('treeitem'),

    notification: (text: string | RegExp): Locator => page.locator('.notification-list-item', { hasText: text }),

    /** The open modal. */
    dialog: page.locator('.monaco-dialog-box'),

    /** Leaves Restricted Mode. It goes by the status bar, since VS Code's palette sometimes lacks that command. */
    async trustFolder(): Promise<void> {
      const restricted = page.locator('.statusbar-item', { hasText: 'Restricted Mode' });
      await restricted.click();
      await page
        .getByRole('button', { name: /^Trust\b/ })
        .first()
        .click();
      await restricted.waitFor({ state: 'detached' });
    },

    async reload(): Promise<void> {
      await Promise.all([
        page.waitForEvent('load', { timeout: START_TIMEOUT_MS }),
        runCommand('Developer: Reload Window'),
      ]);
      await ready();
    },

    /** Saves `test-results/<name>.png` and returns its path. */
    async screenshot(name: string): Promise<string> {
      const path = join(testResults, `${name}.png`);
      mkdirSync(testResults, { recursive: true });
      await page.screenshot({ path });
      return path;
    },
  };
}
