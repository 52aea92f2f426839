import * as vscode from 'vscode';
import type { Buffers } from '../../review/apply';
import type { Claims } from '../../review/claims';
import { hunksBetween } from '../../core/line-diff';
import { Reviews } from '../../sessions/review/reviews';
import { musterHome } from '../../system/paths';
import { realPathOf } from '../../system/real-path';
import type { Editor } from '../editor';

const { workspace } = vscode;

/** What saving it would write. */
export const bytesOfDocument = async (document: vscode.TextDocument): Promise<Buffer> =>
  Buffer.from(await workspace.encode(document.getText(), { encoding: document.encoding }));

async function dirtyDocument(file: string): Promise<vscode.TextDocument | undefined> {
  const dirty = workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
  return dirty[(await Promise.all(dirty.map(({ uri }) => realPathOf(uri.fsPath)))).indexOf(file)];
}

const buffers: Buffers = {
  async unsaved(file) {
    const notebooks = workspace.notebookDocuments.filter(({ isDirty }) => isDirty);
    const document = await dirtyDocument(file);
    const bytes = document && (await bytesOfDocument(document));
    const garbled =
      document && (await workspace.decode(bytes!, { encoding: document.encoding })) !== document.getText();
    if (garbled || (await Promise.all(notebooks.map(({ uri }) => realPathOf(uri.fsPath)))).includes(file)) {
      throw new Error('it has unsaved changes');
    }
    return bytes;
  },

  async replace(file, expected, next) {
    const document = await dirtyDocument(file);
    if (!document) return false;
    const decode = (bytes: Buffer) => workspace.decode(bytes, { encoding: document.encoding });
    const [older, newer] = await Promise.all([decode(expected), decode(next)]);
    if (document.getText() !== older) return false;
    // Line by line, so that cursors stay put. VS Code refuses the edit if a key is pressed while it is on its way.
    const edit = new vscode.WorkspaceEdit();
    for (const { start, end, lines } of hunksBetween(older.split(/(?<=\n)/), newer.split(/(?<=\n)/))) {
      edit.replace(document.uri, document.validateRange(new vscode.Range(start, 0, end, 0)), lines.join(''));
    }
    return workspace.applyEdit(edit);
  },
};

export function createReviews({ context, sessions, log }: Editor, claims: Claims): Reviews {
  // Snapshots run git in the folder's repository, whose config can name programs.
  const enabled = () => workspace.isTrusted && workspace.getConfiguration('muster.review').get('enabled', true);
  const reviews = new Reviews({ home: musterHome(), claims, sessions, log, buffers, enabled });
  context.subscriptions.push(reviews);
  return reviews;
}
