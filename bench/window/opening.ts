// From nothing to a composer: activation, the opening of a chat, and what has to be loaded for it.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dist } from '../../scripts/bundle';
import { COMPOSER } from '../../test/support/chat';
import type { Workbench } from '../../test/support/workbench';

/** In a browser a window's second webview often waits half a second for VS Code's service worker. The median outvotes it. */
const OPENINGS = 6;
const SETTLE_MS = 1500;

/** VS Code's own figure: loading the code and running `activate`. */
export async function activationMs({ page, runCommand }: Workbench): Promise<number> {
  await runCommand('Developer: Show Running Extensions');
  const text = await page
    .locator('.runtime-extensions-editor .extension', { hasText: 'Muster' })
    .locator('.activation-time')
    .innerText();
  await runCommand('View: Close All Editors');
  return Number(/(\d+)ms/.exec(text)?.[1]);
}

/** From the click on the command until the composer is in the page: the first time, and the others. */
export async function openingMs(workbench: Workbench, command: string) {
  const { page, runCommand, frameWith } = workbench;
  // In code-server a webview is a frame of the same origin, so the workbench's page can watch it.
  await page.evaluate(`addEventListener('click', () => {
    const start = performance.now();
    const has = ({ document }) =>
      document.querySelector('${COMPOSER}') || [...document.querySelectorAll('iframe')].some((frame) => frame.contentDocument && has(frame.contentWindow));
    const look = () => {
      window.openedMs = performance.now() - start;
      if (!has(window) && openedMs < ${SETTLE_MS}) setTimeout(look, 2);
    };
    look();
  }, true)`);
  const times: number[] = [];
  let scripts: string[] = [];
  let inline = 0;
  for (let opening = 0; opening < OPENINGS; opening++) {
    await runCommand(command);
    await sleep(SETTLE_MS); // Looking for the frame would compete with it for the CPU.
    const frame = await frameWith(COMPOSER);
    times.push(await page.evaluate<number>('openedMs'));
    scripts = await frame.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    inline = await frame.evaluate<number>(
      `new Blob([...document.querySelectorAll('script[type=module]')].map(({ text }) => text)).size`,
    );
    await runCommand('View: Close All Editors');
    await sleep(SETTLE_MS);
  }
  const sizes = scripts
    .filter((url) => url.endsWith('.js'))
    .map((url) => statSync(join(dist, 'webview', basename(url))).size);
  return { first: times[0]!, later: times.slice(1), scriptBytes: sizes.reduce((a, b) => a + b, inline) };
}
