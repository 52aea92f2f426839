import { join } from 'node:path';
import * as vscode from 'vscode';
import { oneLine } from '../../core/excerpt';
import { titleOf, type SessionSummary } from '../../core/state';
import type { Editor } from '../editor';
import { windowFolders } from '../workspace';
import { sessionMarkdown } from './session-markdown';

const FILE_NAME_CHARS = 60;

export async function exportSession({ sessions }: Editor, session: SessionSummary): Promise<void> {
  const name =
    oneLine(titleOf(session), FILE_NAME_CHARS)
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join('-') ?? 'session';
  const uri = await vscode.window.showSaveDialog({
    title: 'Export Session as Markdown',
    defaultUri: vscode.Uri.file(join(windowFolders()[0]!, `${name}.md`)),
    filters: { Markdown: ['md'] },
  });
  if (!uri) return;
  const markdown = await sessions.use(session.id, async (loaded) =>
    sessionMarkdown(loaded.state, await loaded.history()),
  );
  await vscode.workspace.fs.writeFile(uri, Buffer.from(markdown));
  await vscode.commands.executeCommand('vscode.open', uri);
}
