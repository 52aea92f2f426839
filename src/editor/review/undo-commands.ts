import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { oneLine } from '../../core/excerpt';
import { Failure } from '../../core/notice';
import type { Outcome } from '../../review/apply';
import type { ObjectStore } from '../../review/object-store';
import type { RewindFile } from '../../review/review';
import { countFiles, type SessionReview } from '../../sessions/review/session-review';
import { codeColumn } from '../chat/open-link';
import { ask, inform, notify, pickMany, showError } from '../messages';
import { showDiffs, storedSide, type Diff } from './diffs';
import { describeFile, groupsOf, listed } from './wording';

const UNDO = 'Undo';
const CHOOSE = 'Choose Files…';
/** Enough of a prompt to recognise it. */
const PROMPT_CHARS = 80;
/** A notice names this many files. */
const NAMED_FILES = 5;

const UNREPORTED =
  'The agent did not report every change. Those that it did not may come from its commands, or from another program of yours.';

/** Undo takes it unless the user says otherwise, though nobody knows who changed it. */
const isUnreported = ({ reported, doubt }: RewindFile): boolean => !reported && !doubt;

const describe = (file: RewindFile): string =>
  [describeFile(file), file.conflicts && 'conflicts with later edits'].filter(Boolean).join(' · ');

const listFiles = (files: RewindFile[]): string =>
  listed(files.map((file) => `${file.path}  (${describe(file) || 'changed'})`));

async function pickFiles(title: string, files: RewindFile[]): Promise<string[] | undefined> {
  const rows = groupsOf(files, (file) => file).flatMap<vscode.QuickPickItem & { path?: string }>((group) => [
    { label: group.title, kind: vscode.QuickPickItemKind.Separator },
    ...group.files.map((file) => ({
      label: file.path,
      description: describe(file),
      picked: group.chosen,
      path: file.path,
    })),
  ]);
  const options = { title, placeHolder: 'The files that are ticked will be undone', ignoreFocusOut: true };
  return (await pickMany(rows, options))?.flatMap(({ path }) => path ?? []);
}

/** Lists the files and asks once. Resolves to those to undo, or to nothing if the user gave up. */
async function confirm(
  question: string,
  files: RewindFile[],
  notes: (string | false | undefined)[] = [],
): Promise<string[] | undefined> {
  const groups = groupsOf(files, (file) => file);
  const lists = groups.map(({ title, files }) => `${title}:\n${listFiles(files)}`);
  const detail = [
    ...notes,
    ...(lists.length > 0 ? lists : ['No file will change.']),
    files.some(isUnreported) && `${UNREPORTED} ${UNDO} takes them too, and "${CHOOSE}" leaves any out.`,
    'Your later edits stay, and Redo reverses this.',
  ];
  const buttons = files.length > 0 ? [UNDO, CHOOSE] : [UNDO];
  const answer = await ask('warning', question, detail.filter(Boolean).join('\n\n'), ...buttons);
  if (answer === CHOOSE) return pickFiles(question, files);
  return answer === UNDO
    ? groups.flatMap(({ chosen, files }) => (chosen ? files.map(({ path }) => path) : []))
    : undefined;
}

/** A stretch can be recorded while the question is open. If the user saved a chosen file in it, they are asked again. */
async function doubtedSince(
  owner: SessionReview,
  shown: RewindFile[],
  paths: string[],
  index?: number,
): Promise<boolean> {
  const trusted = new Set(paths);
  for (const { path, doubt } of shown) if (doubt) trusted.delete(path);
  return (await owner.preview(index)).files.some(({ path, doubt }) => doubt && trusted.has(path));
}

/** Opens the first file with conflict markers, and names every file that needs a look. False if there is none. */
export async function showConflicts(
  store: ObjectStore,
  folder: string,
  { conflicts }: Outcome,
  done: string,
): Promise<boolean> {
  if (conflicts.length === 0) return false;
  const some = (names: string[]) =>
    names.slice(0, NAMED_FILES).join(', ') +
    (names.length > NAMED_FILES ? ` and ${names.length - NAMED_FILES} more` : '');
  const marked = conflicts.flatMap(({ path, reason }) => (reason ? [] : path));
  const left = conflicts.flatMap(({ path, reason }) => (reason ? `${path} (${reason})` : []));
  const words = [
    done,
    marked.length > 0 && `Both sides of a conflict are marked in ${some(marked)}.`,
    left.length > 0 && `Left as it is: ${some(left)}.`,
  ];
  const diffs = conflicts.flatMap(({ path, wanted }): Diff[] => {
    const file = vscode.Uri.file(join(folder, path));
    return wanted ? [[file, storedSide(store, file, wanted), existsSync(file.fsPath) ? file : undefined]] : [];
  });
  notify('warning', words.filter(Boolean).join(' '), ...(diffs.length > 0 ? ['Compare'] : []))
    .then((chosen) => (chosen ? showDiffs(diffs, 'Conflicts') : undefined))
    .catch(showError);
  if (marked[0]) {
    const file = vscode.Uri.file(join(folder, marked[0]));
    const onDisk = new TextDecoder().decode(await vscode.workspace.fs.readFile(file)).split('\n');
    const line = Math.max(
      0,
      onDisk.findIndex((text) => text.startsWith('<<<<<<< ')),
    );
    await vscode.window.showTextDocument(file, {
      viewColumn: codeColumn(),
      selection: new vscode.Range(line, 0, line, 0),
    });
  }
  return true;
}

export const showConflictsOf = ({ review, session }: SessionReview, outcome: Outcome, done: string) =>
  showConflicts(review.place.store, session.state.cwd, outcome, done);

async function report(owner: SessionReview, outcome: Outcome, done: string): Promise<void> {
  if (await showConflictsOf(owner, outcome, done)) return;
  notify('info', done, 'Redo')
    .then((chosen) => chosen && redo(owner))
    .catch(showError);
}

export async function rewindTo(owner: SessionReview, index: number, isLast = false): Promise<void> {
  const { session } = owner;
  if (session.state.inTurn) throw new Failure('The agent is still working.', { detail: 'Stop the turn first.' });
  const [{ files, pruned }, item] = await Promise.all([owner.preview(index), session.item(index)]);
  const prompt = item?.kind === 'user' ? `"${oneLine(item.text, PROMPT_CHARS)}"` : undefined;
  const label = !prompt ? 'the changes since the checkpoint' : isLast ? 'the last turn' : 'this turn and all after it';
  const paths = await confirm(`Undo ${label}?`, files, [
    prompt,
    pruned &&
      'The changes of turns that are very old, or from before a fork, stay: this session has no snapshots of them.',
  ]);
  if (!paths) return;
  if (await doubtedSince(owner, files, paths, index)) return rewindTo(owner, index, isLast);
  const done = prompt && !isLast ? `the turns from ${prompt} on` : label;
  const outcome = await owner.rewind(index, paths, done);
  // A chat in view says it itself.
  if (session.inView && session.state.way === 'chat') await showConflictsOf(owner, outcome, `Undid ${done}.`);
  else await report(owner, outcome, `Undid ${done}.`);
}

export async function undoLastTurn(owner: SessionReview): Promise<void> {
  const index = await owner.lastTurn();
  if (index === undefined) return inform('This session has no turn to undo.');
  await rewindTo(owner, index, true);
}

/** Undoes what awaits review in these files. One file that is plainly the agent's needs no question. */
export async function undoFiles(owner: SessionReview, only?: string[]): Promise<void> {
  const wanted = only && new Set(only);
  const files = (await owner.preview()).files.filter(({ path }) => wanted?.has(path) ?? true);
  const [first] = files;
  if (!first) return inform('No change awaits review.');
  let paths: string[] | undefined = [first.path];
  if (!wanted) paths = await confirm('Undo all changes that await review?', files);
  else if (files.length > 1 || first.doubt || !first.reported) {
    // The user has picked these, so none is left out, but the reasons for doubt are shown.
    const detail = [listFiles(files), files.some(isUnreported) && UNREPORTED].filter(Boolean).join('\n\n');
    const sure = await ask('warning', `Undo the changes to ${countFiles(files.length)}?`, detail, UNDO);
    paths = sure && files.map(({ path }) => path);
  }
  if (!paths?.length) return;
  if (await doubtedSince(owner, files, paths)) return undoFiles(owner, only);
  await report(
    owner,
    await owner.undoFiles(paths),
    `Undid the changes to ${paths.length === 1 ? paths[0] : countFiles(paths.length)}.`,
  );
}

export async function redo(owner: SessionReview): Promise<void> {
  const { label, ...outcome } = await owner.redo();
  const done = `Redid ${label}.`;
  if (!(await showConflictsOf(owner, outcome, done))) inform(done);
}
