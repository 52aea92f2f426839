// Checks the upstream sources in the background, and asks for consent to what an archive would run.
import * as vscode from 'vscode';
import { acceptUpstream, checkUpstream, pendingUpstream } from '../../catalog/upstream';
import type { UpstreamChange } from '../../catalog/upstream-changes';
import type { Editor } from '../editor';
import { ask, notify, showError } from '../messages';

/** What fits a dialog. The rest is in the diff. */
const LISTED_CHANGES = 12;
const ANNOUNCED = 'providers.announcedArchive';

function describe({ name, before, after, starts }: UpstreamChange): string {
  const what = `${before ? (after ? 'Changed' : 'Removed') : 'New'}: ${name}`;
  return (starts ? `${what}, which starts ${starts}` : what).replace(/\s+/g, ' ');
}

export async function reviewUpstream({ catalog }: Editor): Promise<void> {
  const pending = await pendingUpstream(catalog);
  if (!pending) return;
  const { url, hash, changes } = pending;
  const more = changes.length - LISTED_CHANGES;
  const detail = [
    'Its commands and scripts will run with your rights.\n',
    ...changes.slice(0, LISTED_CHANGES).map(describe),
    ...(more > 0 ? [`and ${more} more`] : []),
  ].join('\n');
  const question = `Use these providers from ${new URL(url).host}?`;
  const answer = await ask('warning', question, detail, 'Show the Changes', 'Use Them');
  if (answer === 'Use Them') return acceptUpstream(catalog, hash);
  if (!answer) return;
  const uri = (path?: string) => (path ? vscode.Uri.file(path) : undefined);
  const files = changes.map(({ before, after }) => [uri(after ?? before), uri(before), uri(after)]);
  await vscode.commands.executeCommand('vscode.changes', 'Provider Archive', files);
}

/** Resolves to what went wrong. Each archive that waits for consent is announced once. */
export async function checkSources(editor: Editor, force = false): Promise<string[]> {
  const { catalog, context } = editor;
  const problems = await checkUpstream(catalog, { force });
  const pending = await pendingUpstream(catalog);
  if (pending && context.globalState.get(ANNOUNCED) !== pending.hash) {
    await context.globalState.update(ANNOUNCED, pending.hash);
    void notify('info', 'The provider archive has changes that wait for your consent.', 'Review…').then(
      (answer) => answer && reviewUpstream(editor).catch(showError),
    );
  }
  return problems;
}
