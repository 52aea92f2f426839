// What a user can do in a chat.
import type { Frame } from 'playwright-core';
import { until } from './until';
import type { Window } from './window';

export const COMPOSER = '[aria-label="Prompt"]';

export type Chat = ReturnType<typeof driveChat>;

export function driveChat(frame: Frame) {
  const composer = frame.locator(COMPOSER);
  return {
    frame,
    composer,
    approval: frame.getByRole('group', { name: 'Approval' }),
    button: (name: string | RegExp) => frame.getByRole('button', { name, exact: true }),
    paragraphs: (text: string | RegExp) => frame.locator('p', { hasText: text }),
    status: (words: string) => frame.locator('.status', { hasText: words }),
    async send(text: string): Promise<void> {
      await composer.fill(text);
      await composer.press('Enter');
    },
  };
}

/** The chat in view, or the one in view that shows this text. */
export async function shownChat(window: Window, text?: string): Promise<Chat> {
  return driveChat(await window.frameWith(text ? `body:has(${COMPOSER}):has-text(${JSON.stringify(text)})` : COMPOSER));
}

/** Runs "Muster: New Chat", or picks an agent by name, and gives the new chat. */
export async function newChat(window: Window, agent?: string): Promise<Chat> {
  const before = new Set(await window.framesWith(COMPOSER));
  await window.runCommand(agent ? 'Muster: New Chat With' : 'Muster: New Chat');
  if (agent) {
    await window.quickInput.fill(agent);
    await window.pick(agent);
  }
  return driveChat(
    await until('a new chat', async () => (await window.framesWith(COMPOSER)).find((frame) => !before.has(frame))),
  );
}
