import * as vscode from 'vscode';
import { plain } from '../../core/plain';
import { consoleLine } from '../../system/console-line';

/** Runs a program that needs the user's keyboard. Resolves to its exit code, or to nothing if the user closed it. */
export function runInTerminal(
  name: string,
  [command = '', ...args]: string[],
  options: { cwd?: string; env?: Record<string, string>; strictEnv?: boolean } = {},
): Promise<number | undefined> {
  const [shellPath, shellArgs] = consoleLine({ command, args, ...options });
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
