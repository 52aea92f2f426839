import * as vscode from 'vscode';
import { entriesOf, git } from '../../system/git';
import { relativePath } from './text-attachments';

/** Above the largest monorepo that opens in one window, and a bound on a home folder. */
const MAX_FILES = 200_000;
const LISTING_MS = 10_000;

/** Git knows what is ignored, which VS Code's file search does not tell extensions. */
async function listWithGit(cwd: string): Promise<string[]> {
  const list = async (...which: string[]) =>
    entriesOf(await git(['ls-files', '-z', ...which], { cwd, timeoutMs: LISTING_MS }));
  const [files, deleted] = await Promise.all([list('--cached', '--others', '--exclude-standard'), list('--deleted')]);
  const gone = new Set(deleted);
  return files.filter((file) => !gone.has(file)).slice(0, MAX_FILES);
}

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
