import * as vscode from 'vscode';
import { fenced } from '../../core/fenced';
import { messageOf } from '../../core/notice';
import { plain } from '../../core/plain';
import { kindOf } from '../../review/content';
import { bytesOf } from '../../review/lines';
import type { Editor } from '../editor';
import { ChangeNode } from './changes-tree';
import type { OpenChanges, OpenHunk } from './open-changes';
import { countsOf } from './wording';

/** Marks move with the text by themselves, so they are placed anew only once typing has paused. */
const REDRAW_MS = 300;
/** A hover shows this many of the lines that a hunk replaced. */
const HOVER_LINES = 30;

/** The lines of a hunk. One that only removed lines has the line that follows them. */
export const rangeOf = (document: vscode.TextDocument, { hunk }: OpenHunk): vscode.Range =>
  document.validateRange(new vscode.Range(hunk.line, 0, Math.max(hunk.line, hunk.end - 1), Infinity));

async function lensesIn(changes: OpenChanges, document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  const hunks = await changes.hunksIn(document);
  const lens = (line: number, title: string, tooltip: string, command: string, target: unknown) =>
    new vscode.CodeLens(document.lineAt(Math.min(line, document.lineCount - 1)).range, {
      // VS Code drops an ordinary space after an icon.
      title: title.replace(/^(\$\(\w+\)) /, '$1\u00a0'),
      tooltip,
      command,
      arguments: [target],
    });

  const whole = changes.at(document.uri).filter((open) => !hunks.some(({ file }) => file === open.file));
  const ofFiles = whole.flatMap((open) => {
    const node = new ChangeNode(open.owner.session, [open], 'file');
    const isNew = kindOf(open.file) === 'added';
    return [
      lens(
        0,
        isNew ? '$(check) Keep New File' : '$(check) Keep File',
        'Keep the changes to this file',
        'muster.keepFile',
        node,
      ),
      lens(
        0,
        '$(discard) Undo',
        isNew ? 'Delete this new file' : 'Undo the changes to this file',
        'muster.undoFile',
        node,
      ),
    ];
  });
  const ofHunks = hunks.flatMap((open, index) => {
    const { owner, hunk } = open;
    const counts = countsOf({ added: hunk.added, removed: hunk.removed.length });
    const { doubt, reported } = open.file;
    const who = doubt
      ? 'Maybe not the agent’s:'
      : reported
        ? plain(owner.session.state.providerName)
        : 'During the turn:';
    const about = `${who} ${counts}${hunks.length > 1 ? ` (${index + 1} of ${hunks.length})` : ''}`;
    return [
      lens(hunk.line, '$(check) Keep', 'Keep this change', 'muster.keepHunk', open),
      lens(hunk.line, '$(discard) Undo', 'Undo this change', 'muster.undoHunk', open),
      lens(hunk.line, '$(comment) Comment', 'Write a comment for the agent', 'muster.commentOnChange', open),
      lens(hunk.line, about, 'Show the diff', 'muster.openChange', new ChangeNode(owner.session, [open], 'file')),
    ];
  });
  return [...ofFiles, ...ofHunks];
}

async function replacedLines(document: vscode.TextDocument, { hunk: { removed } }: OpenHunk) {
  if (removed.length === 0) return undefined;
  const text = await vscode.workspace.decode(bytesOf(removed.slice(0, HOVER_LINES)), { encoding: document.encoding });
  const lines = text
    .replace(/\r?\n$/, '')
    .split(/\r\n?|\n/)
    .map((line) => `-${line}`);
  return new vscode.MarkdownString(
    fenced([...lines, ...(removed.length > HOVER_LINES ? ['…'] : [])].join('\n'), 'diff'),
  );
}

/** Shows the open hunks in each file's own editor: marked lines, and Keep and Undo above them. */
export function showInlineReview({ context, log }: Editor, changes: OpenChanges): void {
  const color = (id: string) => new vscode.ThemeColor(id);
  const { createTextEditorDecorationType: mark } = vscode.window;
  const added = mark({
    isWholeLine: true,
    backgroundColor: color('diffEditor.insertedLineBackground'),
    overviewRulerColor: color('editorOverviewRuler.addedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  const removed = mark({
    isWholeLine: true,
    borderWidth: '2px 0 0 0',
    borderStyle: 'solid',
    borderColor: color('editorGutter.deletedBackground'),
    overviewRulerColor: color('editorOverviewRuler.deletedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  const marked = new WeakSet<vscode.TextEditor>();

  async function draw(view: vscode.TextEditor): Promise<void> {
    const { document } = view;
    // An editor with no column is a side of a diff, which has colours of its own.
    const hunks = view.viewColumn === undefined ? [] : await changes.hunksIn(document);
    if (hunks.length === 0 && !marked.delete(view)) return;
    if (hunks.length > 0) marked.add(view);
    const options = (which: OpenHunk[]) =>
      Promise.all(
        which.map(async (open) => ({
          range: rangeOf(document, open),
          hoverMessage: await replacedLines(document, open),
        })),
      );
    view.setDecorations(added, await options(hunks.filter(({ hunk }) => hunk.end > hunk.line)));
    view.setDecorations(removed, await options(hunks.filter(({ hunk }) => hunk.end <= hunk.line)));
  }

  const drawAll = () => {
    for (const view of vscode.window.visibleTextEditors)
      draw(view).catch((error) => log.warn(`Marking changes failed: ${messageOf(error)}`));
  };
  let timer: NodeJS.Timeout | undefined;
  const lensesChanged = new vscode.EventEmitter<void>();
  context.subscriptions.push(
    added,
    removed,
    lensesChanged,
    { dispose: () => clearTimeout(timer) },
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file' },
      { onDidChangeCodeLenses: lensesChanged.event, provideCodeLenses: (document) => lensesIn(changes, document) },
    ),
    changes.onChange(() => (lensesChanged.fire(), drawAll())),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (changes.at(document.uri).length === 0) return;
      clearTimeout(timer);
      timer = setTimeout(drawAll, REDRAW_MS);
    }),
  );
  drawAll();
}
