import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { FileLocation } from '../../core/items';
import { addCommand } from '../commands';
import type { Editor } from '../editor';

const settings = () => vscode.workspace.getConfiguration('muster');
const isOn = () => settings().get('followAgent', false);

/** Never the group that the user may be typing in, and never over a chat. */
function followColumn(): vscode.ViewColumn {
  const { all } = vscode.window.tabGroups;
  const free = all.find(
    ({ isActive, activeTab }) => !activeTab || (!isActive && activeTab.input instanceof vscode.TabInputText),
  );
  return free?.viewColumn ?? all.length + 1;
}

async function reveal(cwd: string, { path, line }: FileLocation): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(resolve(cwd, path)));
  // The user's own cursor and scroll position stay theirs.
  if (vscode.window.activeTextEditor?.document === document && document.isDirty) return;
  const shown = await vscode.window.showTextDocument(document, {
    viewColumn: followColumn(),
    preserveFocus: true,
    preview: true,
  });
  if (line)
    shown.revealRange(
      new vscode.Range(line - 1, 0, line - 1, 0),
      vscode.TextEditorRevealType.InCenterIfOutsideViewport,
    );
}

/** Shows each file that the agent of the session in use reads or edits. */
export function registerFollow(editor: Editor): void {
  const { context, sessions, views } = editor;
  let revealing = Promise.resolve();
  addCommand(editor, 'muster.toggleFollowAgent', () =>
    settings().update('followAgent', !isOn(), vscode.ConfigurationTarget.Global),
  );
  context.subscriptions.push(
    sessions.observe({
      event(session, event) {
        if (event.type !== 'tool' || session !== views.active || !session.state.inTurn) return;
        // A new file is there only once its call has completed.
        if ((!event.call.locations && event.call.status !== 'completed') || !isOn()) return;
        const tool = session.journal.tool(event.id);
        const location = tool?.locations.at(-1) ?? tool?.content.find((content) => content.kind === 'diff');
        // A folder, a binary or a missing file has nothing to show.
        if (location) revealing = revealing.then(() => reveal(session.state.cwd, location)).catch(() => {});
      },
    }),
  );
}
