import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import { codeColumn } from '../chat/open-link';
import { inform } from '../messages';
import { rangeOf } from './inline-review';
import type { OpenChanges, OpenHunk } from './open-changes';

/** The hunk that a CodeLens passed, or else the one at the cursor. */
export async function hunkFor(changes: OpenChanges, target: unknown): Promise<OpenHunk> {
  if (typeof target === 'object' && target && 'hunk' in target) return target as OpenHunk;
  const view = vscode.window.activeTextEditor;
  const hunks = view ? await (await changes.current()).hunksIn(view.document) : [];
  const found = hunks.find((open) => view && rangeOf(view.document, open).contains(view.selection.active));
  if (!found)
    throw new Failure('No change awaits review at the cursor.', { detail: '"Muster: Next Change" goes to one.' });
  return found;
}

/** Moves the cursor to the next or previous hunk, and from a file's last on to the next file. */
export async function goToChange(changes: OpenChanges, step: 1 | -1): Promise<void> {
  await changes.current();
  const ordered = <T>(all: T[]) => (step > 0 ? all : all.toReversed());
  const go = (view: vscode.TextEditor, line: number) => {
    view.selection = new vscode.Selection(line, 0, line, 0);
    view.revealRange(view.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  };
  const linesIn = async (document: vscode.TextDocument) =>
    ordered(await changes.hunksIn(document)).map((open) => rangeOf(document, open).start.line);

  const active = vscode.window.activeTextEditor;
  const line =
    active && (await linesIn(active.document)).find((line) => (line - active.selection.active.line) * step > 0);
  if (active && line !== undefined) return go(active, line);

  const files = ordered(
    changes
      .sessions()
      .flatMap((session) => changes.filesOf(session))
      .filter(({ file }) => file.after),
  );
  const here = files.findLastIndex((open) => active && changes.at(active.document.uri).includes(open));
  for (const { uri } of [...files.slice(here + 1), ...files.slice(0, here + 1)]) {
    // A file that is binary, or gone by now, has no lines to go to.
    const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    if (!document) continue;
    const [first = 0] = await linesIn(document);
    return go(
      document === active?.document ? active : await vscode.window.showTextDocument(document, codeColumn()),
      first,
    );
  }
  inform('No change awaits review.');
}
