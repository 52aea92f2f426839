import * as vscode from 'vscode';
import type { Attachment } from '../../core/prompt';
import { isInside } from '../../system/paths';
import { relativePath } from './text-attachments';

export const PROBLEMS_ID = 'problems';

/** More than an agent can fix in a turn. Errors come first. */
const MAX_PROBLEMS = 200;

export function problemsIn(cwd: string): [vscode.Uri, vscode.Diagnostic][] {
  return vscode.languages
    .getDiagnostics()
    .filter(([uri]) => uri.scheme === 'file' && isInside(cwd, uri.fsPath))
    .flatMap(([uri, all]) =>
      all
        .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
        .map((problem): [vscode.Uri, vscode.Diagnostic] => [uri, problem]),
    )
    .sort(([, a], [, b]) => a.severity - b.severity);
}

/** As a compiler would print it. */
export function problemLine(
  cwd: string,
  uri: vscode.Uri,
  { range, severity, message, source, code }: vscode.Diagnostic,
): string {
  const origin = [source, typeof code === 'object' ? code.value : code].filter(Boolean).join(' ');
  const place = `${relativePath(cwd, uri)}:${range.start.line + 1}:${range.start.character + 1}`;
  return `${place}: ${vscode.DiagnosticSeverity[severity].toLowerCase()}: ${message}${origin && ` (${origin})`}`;
}

export function problemsAttachment(cwd: string): Attachment {
  const problems = problemsIn(cwd);
  const lines = problems.slice(0, MAX_PROBLEMS).map(([uri, problem]) => problemLine(cwd, uri, problem));
  if (problems.length > MAX_PROBLEMS) lines.push(`… and ${problems.length - MAX_PROBLEMS} more`);
  const text = lines.join('\n') || 'There are no problems.';
  return { kind: 'text', name: `Problems (${problems.length})`, uri: 'muster:problems', text };
}
