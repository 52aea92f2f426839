import * as vscode from 'vscode';
import type { Editor } from './editor';
import { showError } from './messages';

/** Registers a command whose failure shows as a notice. */
export function addCommand<Args extends unknown[]>(
  { context }: Pick<Editor, 'context'>,
  id: string,
  run: (...args: Args) => unknown,
): void {
  const guarded = async (...args: Args) => {
    try {
      return await run(...args);
    } catch (error) {
      return showError(error);
    }
  };
  context.subscriptions.push(vscode.commands.registerCommand(id, guarded));
}
