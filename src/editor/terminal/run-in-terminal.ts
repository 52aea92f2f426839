import * as vscode from 'vscode';
import { plain } from '../../core/plain';

/** Runs a program that needs the user's keyboard. Resolves to its exit code, or to nothing if the user closed it. */
export function runInTerminal(
  name: string,
  [shellPath, ...shellArgs]: string[],
  options: Pick<vscode.TerminalOptions, 'cwd' | 'env' | 'strictEnv'> = {},
): Promise<number | undefined> {
  const terminal = vscode.window.createTerminal({
    ...options,
    name: plain(name),
    shellPath,
    shellArgs,
    isTransient: true,
  });
  terminal.show();
  return new Promise((resolve) => {
    const listener = vscode.window.onDidCloseTerminal((closed) => {
      if (closed !== terminal) return;
      listener.dispose();
      const { reason, code } = closed.exitStatus ?? {};
      resolve(reason === vscode.TerminalExitReason.Process ? (code ?? 0) : undefined);
    });
  });
}
