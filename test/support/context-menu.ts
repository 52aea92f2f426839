import type { Window } from './window';

/** Chooses from the open context menu, by keyboard: a menu ignores a click that comes just after it has opened. */
export async function chooseFromMenu({ page }: Window, entry: string): Promise<void> {
  await page.getByRole('menuitem', { name: entry }).hover();
  await page.keyboard.press('Enter');
}
