import * as vscode from 'vscode';
import { doctorReport } from '../../catalog/doctor';
import type { Editor } from '../editor';
import { withProgress } from '../messages';
import { checkTrusted, windowFolders } from '../workspace';

const REPORT = vscode.Uri.parse('muster-doctor:Muster Doctor');

let report = '';
let changes: vscode.EventEmitter<vscode.Uri> | undefined;

/** Opens the report as a read-only document, which closes without asking to be saved. */
export async function showDoctor({ catalog, context }: Editor): Promise<void> {
  checkTrusted();
  report = await withProgress('Asking agents for their versions', async () => {
    await (await catalog.launcher()).loginEnv({ refresh: true });
    return doctorReport(catalog, windowFolders()[0]);
  });
  if (!changes) {
    changes = new vscode.EventEmitter();
    const provider = { onDidChange: changes.event, provideTextDocumentContent: () => report };
    context.subscriptions.push(changes, vscode.workspace.registerTextDocumentContentProvider(REPORT.scheme, provider));
  }
  changes.fire(REPORT);
  await vscode.window.showTextDocument(REPORT, { preview: false });
}
