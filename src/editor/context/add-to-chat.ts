import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import type { Attachment } from '../../core/prompt';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { ask } from '../messages';
import { newChat } from '../sessions/session-commands';
import { attachFile } from './attachments';
import { problemLine } from './problems';
import { documentAttachment, textAttachment } from './text-attachments';

/** Enough around a problem to see its statement. The agent can read the rest. */
const LINES_AROUND_PROBLEM = 5;

/** The session in use, else the latest that is open here, else a new chat. */
async function targetSession(editor: Editor): Promise<Session | undefined> {
  const { sessions, views } = editor;
  await sessions.restore();
  const latestFirst = sessions.list().sort((a, b) => b.state.updatedAt - a.state.updatedAt);
  return [views.active, ...latestFirst].find((session) => session && !session.state.foreign) ?? newChat(editor);
}

/** Fills the composer. Only the user sends. */
async function compose(editor: Editor, attachments: Attachment[], textIn?: (cwd: string) => string): Promise<void> {
  const session = await targetSession(editor);
  if (session)
    await editor.views.showChat(session, { type: 'compose', attachments, text: textIn?.(session.state.cwd) });
}

/** With nothing selected, the file. */
export async function addSelection(editor: Editor): Promise<void> {
  const source = vscode.window.activeTextEditor;
  if (!source) throw new Failure('Open a file, and select what to add to the chat.');
  const { document, selections } = source;
  const selected = selections.filter(({ isEmpty }) => !isEmpty).map((range) => documentAttachment(document, range));
  await compose(editor, selected.length ? selected : [await attachFile(document.uri)]);
}

export async function addFiles(editor: Editor, uris: vscode.Uri[]): Promise<void> {
  await compose(editor, await Promise.all(uris.map(attachFile)));
}

/** An extension can read a terminal's selection only through the clipboard, of which it can see and put back only text. */
export async function addTerminalSelection(editor: Editor): Promise<void> {
  const { clipboard } = vscode.env;
  const name = `Terminal: ${vscode.window.activeTerminal?.name ?? 'output'}`;
  const before = await clipboard.readText();
  const detail = 'VS Code gives terminal text only through the clipboard. An image or files on it would be replaced.';
  if (!before && !(await ask('warning', 'Replace what is on the clipboard?', detail, 'Replace'))) return;
  let text: string;
  try {
    if (before) await clipboard.writeText('');
    await vscode.commands.executeCommand('workbench.action.terminal.copySelection');
    text = await clipboard.readText();
  } finally {
    // Otherwise the terminal's text stays, so that the next time needs no question.
    if (before) await clipboard.writeText(before);
  }
  if (!text.trim()) throw new Failure('Select some text in the terminal first.');
  await compose(editor, [textAttachment(name, `muster:terminal/${randomUUID()}`, text)]);
}

export async function fixProblems(
  editor: Editor,
  document: vscode.TextDocument,
  problems: vscode.Diagnostic[],
): Promise<void> {
  const { start, end } = problems.map(({ range }) => range).reduce((a, b) => a.union(b));
  const around = new vscode.Range(
    Math.max(0, start.line - LINES_AROUND_PROBLEM),
    0,
    end.line + LINES_AROUND_PROBLEM + 1,
    0,
  );
  await compose(editor, [documentAttachment(document, document.validateRange(around))], (cwd) =>
    [
      problems.length > 1 ? 'Fix these problems:' : 'Fix this problem:',
      ...problems.map((problem) => problemLine(cwd, document.uri, problem)),
    ].join('\n'),
  );
}
