import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ToolContent } from '../../core/items';
import { Failure } from '../../core/notice';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { codeColumn } from './open-link';

const SCHEME = 'muster-diff';
const BETWEEN_FRAGMENTS = '\n⋯\n';

interface DiffSide {
  sessionId: string;
  /** An item's index, or a request's id. */
  source: number | string;
  path: string;
  side: 'oldText' | 'newText';
}

type Diff = Extract<ToolContent, { kind: 'diff' }>;

async function diffsOf(
  session: Session | undefined,
  { source, path }: Pick<DiffSide, 'source' | 'path'>,
): Promise<Diff[]> {
  const holder =
    typeof source === 'number' ? await session?.item(source) : session?.state.requests.find(({ id }) => id === source);
  const tool = holder?.kind === 'tool' ? holder : holder?.kind === 'permission' ? holder.tool : undefined;
  const diffs = tool?.content.filter((part): part is Diff => part.kind === 'diff' && part.path === path);
  if (!diffs?.length) throw new Failure('That change is no longer there to show.');
  return diffs;
}

/** Serves each side of a tool call's diff as a read-only document. */
export function registerToolDiffs({ context, sessions }: Editor): void {
  const provideTextDocumentContent = async (uri: vscode.Uri) => {
    const wanted = JSON.parse(uri.query) as DiffSide;
    await sessions.restore();
    const diffs = await diffsOf(sessions.get(wanted.sessionId), wanted);
    return diffs.map((diff) => diff[wanted.side] ?? '').join(BETWEEN_FRAGMENTS);
  };
  context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
  );
}

export async function openDiff(session: Session, source: number | string, path: string): Promise<void> {
  await diffsOf(session, { source, path });
  const [before, after] = (['oldText', 'newText'] as const).map((side) =>
    vscode.Uri.file(path).with({
      scheme: SCHEME,
      query: JSON.stringify({ sessionId: session.id, source, path, side } satisfies DiffSide),
    }),
  );
  const title = `${basename(path)} (${session.state.providerName})`;
  await vscode.commands.executeCommand('vscode.diff', before, after, title, { viewColumn: codeColumn() });
}
