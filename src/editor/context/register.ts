import * as vscode from 'vscode';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { registerFollow } from './follow';
import { registerSaveOffer } from './save-offer';

const FIX = 'muster.fixProblems';

function provideCodeActions(document: vscode.TextDocument, _: unknown, { diagnostics }: vscode.CodeActionContext) {
  const problems = diagnostics.filter(({ severity }) => severity < vscode.DiagnosticSeverity.Hint);
  if (!problems.length) return [];
  const action = new vscode.CodeAction('Fix with Muster', vscode.CodeActionKind.QuickFix);
  action.diagnostics = problems;
  action.command = { title: action.title, command: FIX, arguments: [document, problems] };
  return [action];
}

export function register(editor: Editor): void {
  const adding = () => import('./add-to-chat');
  addCommand(editor, 'muster.addSelection', async () => (await adding()).addSelection(editor));
  addCommand(editor, 'muster.addTerminalSelection', async () => (await adding()).addTerminalSelection(editor));
  // The explorer passes the item that was clicked and all that are selected. A tab passes something else second.
  addCommand(editor, 'muster.addFiles', async (clicked: vscode.Uri, selected?: unknown) =>
    (await adding()).addFiles(
      editor,
      Array.isArray(selected) && selected.length ? (selected as vscode.Uri[]) : [clicked],
    ),
  );
  addCommand(editor, FIX, async (document: vscode.TextDocument, problems: vscode.Diagnostic[]) =>
    (await adding()).fixProblems(editor, document, problems),
  );
  editor.context.subscriptions.push(
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
  registerSaveOffer(editor);
  registerFollow(editor);
}
