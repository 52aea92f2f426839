// What a user can do with a session's terminal in VS Code.
import { until } from './until';
import type { Window } from './window';

export function terminalIn(window: Window) {
  const screen = window.page.locator('.xterm:visible .xterm-rows');
  return {
    screen,
    shows: (text: string | RegExp, timeout?: number) => screen.filter({ hasText: text }).waitFor({ timeout }),
    focus: () => window.page.locator('.xterm:visible .xterm-screen').click(),
    async submit(text: string): Promise<void> {
      await window.page.keyboard.type(text);
      await screen.filter({ hasText: text }).waitFor();
      await window.page.keyboard.press('Enter', { delay: 20 });
    },
  };
}

export async function newTerminalSession(window: Window, agent: string): Promise<void> {
  await window.runCommand('Muster: New Terminal Session');
  // Typed any earlier it goes to the palette, and the unfiltered list is sorted again under the pointer.
  await until('the filtered list', async () => {
    await window.quickInput.fill(agent);
    return (
      (await window.quickPickRows.allInnerTexts())[0]?.includes(agent) &&
      (await window.quickInput.inputValue()) === agent
    );
  });
  await window.pick(agent);
}

export async function sendPrompt(window: Window, text: string): Promise<void> {
  await window.runCommand('Muster: Send Prompt');
  await window.page.locator('.quick-input-title', { hasText: 'Send to' }).waitFor();
  await window.answerInput(text);
}

/** Waits for a row of the Sessions tree with this status. */
export const statusShows = (window: Window, words: string, timeout?: number) =>
  window
    .treeRows('Sessions')
    .and(window.treeRow(new RegExp(`\\b${words}\\b`)))
    .first()
    .waitFor({ timeout });

/** The scripted UI's provider files, as they lie in a home folder. */
export const inHome = (files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`.muster/${path}`, content]));
