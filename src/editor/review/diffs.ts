import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import type { Disposable } from '../../core/lifecycle';
import { Failure } from '../../core/notice';
import { titleOf } from '../../core/state';
import type { Version } from '../../review/content';
import { readContent } from '../../review/disk';
import { merge } from '../../review/merge';
import { ObjectStore } from '../../review/object-store';
import { sameEntry } from '../../review/pending';
import { joinTurns } from '../../review/review';
import type { SessionReview } from '../../sessions/review/session-review';
import { codeColumn } from '../chat/open-link';
import { SNAPSHOT_SCHEME } from './names';
import { uriOf, type OpenChanges, type OpenFile } from './open-changes';

/** The multi-file diff editor loads every file at once. */
const MAX_DIFF_FILES = 500;
const STORED = /^([0-9a-f]{24})\/([0-9a-f]{40})$/;

export type Diff = [file: vscode.Uri, before: vscode.Uri | undefined, after: vscode.Uri | undefined];

const sideOf = (file: vscode.Uri, query: string) => file.with({ scheme: SNAPSHOT_SCHEME, query });

/** The read-only sides of diffs: a stored version, or a file as it would be without the hunks that await review. */
export class Sides {
  private readonly stores = new Map<string, ObjectStore>();

  constructor(
    private readonly root: string,
    private readonly changes: OpenChanges,
  ) {}

  async read(uri: vscode.Uri): Promise<Uint8Array> {
    if (!uri.query) return new Uint8Array();
    const [, store, id] = STORED.exec(uri.query) ?? [];
    if (store && id) {
      if (!this.stores.has(store)) this.stores.set(store, new ObjectStore(join(this.root, store)));
      return this.stores.get(store)!.readOne(id);
    }
    const file = uri.with({ scheme: 'file', query: '' });
    const open = (await this.changes.current()).at(file).find(({ owner }) => owner.session.id === uri.query);
    if (!open) return vscode.workspace.fs.readFile(file).then(undefined, () => new Uint8Array());
    // The user's later edits go into this side too, so that the diff shows only the agent's.
    const [before, after] = await this.changes.sidesOf(open);
    const now = await readContent(open.owner.review.place.folder, open.file.path).catch(() => undefined);
    return merge(now, after, before, 'target').content?.bytes ?? new Uint8Array();
  }

  watch(uri: vscode.Uri, listener: () => void): Disposable {
    if (!uri.query || STORED.test(uri.query)) return vscode.Disposable.from();
    const saved = vscode.workspace.onDidSaveTextDocument((document) => document.uri.path === uri.path && listener());
    return vscode.Disposable.from(saved, this.changes.onChange(listener));
  }
}

/** The right side is the file itself, so it can be edited there. */
export const liveDiff = ({ owner, file, uri }: OpenFile): Diff => [
  uri,
  file.before && sideOf(uri, owner.session.id),
  file.after && uri,
];

export const storedSide = (store: ObjectStore, file: vscode.Uri, version?: Version): vscode.Uri | undefined =>
  version && sideOf(file, `${basename(store.path)}/${version.id}`);

export async function showDiff([file, before, after]: Diff, about: string): Promise<void> {
  const nothing = sideOf(file, '');
  const options = { viewColumn: codeColumn(), preview: true };
  await vscode.commands.executeCommand(
    'vscode.diff',
    before ?? nothing,
    after ?? nothing,
    `${basename(file.fsPath)} (${about})`,
    options,
  );
}

export async function showDiffs(diffs: Diff[], title: string): Promise<void> {
  await focusCodeColumn();
  const cut = diffs.length > MAX_DIFF_FILES ? ` (first ${MAX_DIFF_FILES} of ${diffs.length})` : '';
  await vscode.commands.executeCommand('vscode.changes', title + cut, diffs.slice(0, MAX_DIFF_FILES));
}

/** The multi-file diff editor opens in the active group, where it would cover the chat. */
async function focusCodeColumn(): Promise<void> {
  const column = codeColumn();
  if (column === vscode.ViewColumn.Active || column === vscode.window.tabGroups.activeTabGroup.viewColumn) return;
  const nth = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'][column - 1];
  await vscode.commands.executeCommand(
    nth ? `workbench.action.focus${nth}EditorGroup` : 'workbench.action.newGroupRight',
  );
}

/** Shows what one turn changed, or one of its files. */
export async function showTurn(changes: OpenChanges, owner: SessionReview, turn: number, only?: string): Promise<void> {
  const { session, review } = owner;
  const { store } = review.place;
  const { turns } = await review.read();
  const files = joinTurns(turns.filter(({ index }) => index === turn)).filter(
    ({ path }) => only === undefined || path === only,
  );
  await changes.current();
  const diffs = files.map((file): Diff => {
    const uri = uriOf(session, file.path);
    const open = changes.at(uri).find((open) => open.owner.session === session && sameEntry(open.file, file));
    return open ? liveDiff(open) : [uri, storedSide(store, uri, file.before), storedSide(store, uri, file.after)];
  });
  if (!diffs[0])
    throw new Failure('There is no snapshot of that turn.', {
      detail: 'It has been pruned, or belongs to the session from which this one was forked.',
    });
  await (only === undefined ? showDiffs(diffs, `Turn of ${titleOf(session.state)}`) : showDiff(diffs[0], 'this turn'));
}
