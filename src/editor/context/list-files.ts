import * as vscode from 'vscode';
import { listWithGit, MAX_FILES } from './git-files';
import { relativePath } from './text-attachments';

async function listWithEditor(cwd: string): Promise<string[]> {
  const folder = vscode.Uri.file(cwd);
  const excluded = ['files', 'search']
    .flatMap((section) => Object.entries(vscode.workspace.getConfiguration(section, folder).get<object>('exclude', {})))
    // Braces do not nest, so a pattern that has its own cannot join the others.
    .filter(([pattern, on]) => on === true && !pattern.includes('{'))
    .map(([pattern]) => pattern);
  const uris = await vscode.workspace.findFiles(
    new vscode.RelativePattern(folder, '**'),
    `{${excluded.join(',')}}`,
    MAX_FILES,
  );
  return uris.map((uri) => relativePath(cwd, uri));
}

/** The files under `cwd` that a user would mention, relative to it. */
export async function listFiles(cwd: string): Promise<string[]> {
  const known = vscode.workspace.isTrusted ? await listWithGit(cwd).catch(() => []) : [];
  return known.length ? known : listWithEditor(cwd);
}
