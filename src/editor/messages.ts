import * as vscode from 'vscode';
import { messageOf, type Notice } from '../core/notice';

/** Keeps text as text where VS Code reads markup: links in notices, and `$(icons)` in pickers and the status bar. */
export const plain = (text: string): string => text.replaceAll('](', ']\u200b(').replaceAll('$(', '$\u200b(');

export function showNotice({ severity, title, detail }: Notice): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  void { info, warning, error }[severity](plain(detail ? `${title} ${detail}` : title));
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(plain(messageOf(error)));
}
