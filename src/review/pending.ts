import { hunksBetween, lineAfter, type Hunk } from '../core/line-diff';
import { chainsOf } from './apply';
import type { TurnFile } from './attribute';
import { isText, reversed, sameContent, sameVersion, type Change, type Content } from './content';
import type { Undo } from './ledger';
import { countLines, linesOf } from './lines';
import { merge } from './merge';
import type { ObjectStore } from './object-store';
import { inBatches } from './batches';

const sidesOf = (changes: Change[]) => changes.flatMap(({ before, after }) => [before, after]);

const byPath = (files: TurnFile[]): TurnFile[] => files.sort((a, b) => (a.path < b.path ? -1 : 1));

/** The entry with new sides, or nothing once they are the same. */
export async function withSides(
  store: ObjectStore,
  file: TurnFile,
  before?: Content,
  after?: Content,
): Promise<TurnFile[]> {
  if (sameContent(before, after)) return [];
  return [{ ...file, before: await store.put(before), after: await store.put(after), ...countLines(before, after) }];
}

/** Takes out the entries of these paths, and puts in others. */
export function replacing(pending: TurnFile[], paths: string[], entries: TurnFile[] = []): TurnFile[] {
  const replaced = new Set(paths);
  return byPath([...pending.filter(({ path }) => !replaced.has(path)), ...entries]);
}

/** Adds a turn's files to what awaits review. What the user wrote since the last turn goes into both sides. */
export async function absorb(store: ObjectStore, pending: TurnFile[], files: TurnFile[]): Promise<TurnFile[]> {
  const waiting = new Map(pending.map((file) => [file.path, file]));
  const contents = await store.read(
    sidesOf(files.flatMap((f) => (waiting.has(f.path) ? [f, waiting.get(f.path)!] : []))),
  );
  const entries = await inBatches(files, async (file) => {
    const earlier = waiting.get(file.path);
    if (!earlier) return [file];
    const base = merge(contents(file.before), contents(earlier.after), contents(earlier.before), 'current').content;
    const joined = { ...file, reported: file.reported || earlier.reported, doubt: file.doubt ?? earlier.doubt };
    return withSides(store, joined, base, contents(file.after));
  });
  return replacing(
    pending,
    files.map(({ path }) => path),
    entries.flat(),
  );
}

/** Makes these changes in both sides of what awaits review, so that the hunks that they undo leave it. */
export async function carryOver(store: ObjectStore, pending: TurnFile[], changes: Change[]): Promise<TurnFile[]> {
  const chains = chainsOf(changes);
  const affected = pending.filter(({ path }) => chains.has(path));
  const contents = await store.read(sidesOf(affected.flatMap((file) => [file, ...chains.get(file.path)!])));
  const entries = await inBatches(affected, (file) => {
    const chain = chains.get(file.path)!;
    const changed = (side?: Content) =>
      chain.reduce((now, { before, after }) => merge(now, contents(before), contents(after), 'current').content, side);
    return withSides(store, file, changed(contents(file.before)), changed(contents(file.after)));
  });
  return replacing(pending, [...chains.keys()], entries.flat());
}

export const sameEntry = (a?: Change, b?: Change): boolean =>
  sameVersion(a?.before, b?.before) && sameVersion(a?.after, b?.after);

/** One hunk of one state of a file. */
export interface HunkRef extends Change {
  hunk: Hunk;
}

/** The editor redraws its buttons a moment late. Keeping or undoing another hunk leaves one side as it was. */
export function isSameHunk(ref: HunkRef, file: Change, hunk: Hunk): boolean {
  const inPlace =
    (sameVersion(ref.before, file.before) && ref.hunk.start === hunk.start) ||
    (sameVersion(ref.after, file.after) && ref.hunk.newStart === hunk.newStart);
  const replacesAsMany = ref.hunk.end - ref.hunk.start === hunk.end - hunk.start;
  return inPlace && replacesAsMany && ref.hunk.lines.join('') === hunk.lines.join('');
}

export interface PlacedHunk {
  ref: HunkRef;
  /** Where it is in the text as it stands, from 0. `end` is excluded. */
  line: number;
  end: number;
  added: number;
  /** The lines that it replaced. */
  removed: string[];
}

/** None for a file that is new, gone or not text, or whose mode alone changed: such a change is all or nothing. */
export const hunksOf = (before?: Content, after?: Content): Hunk[] =>
  isText(before) && isText(after) ? hunksBetween(linesOf(before.bytes), linesOf(after.bytes)) : [];

export function placeHunks(
  file: Change,
  before: Content | undefined,
  after: Content | undefined,
  now: Buffer,
): PlacedHunk[] {
  const hunks = hunksOf(before, after);
  const bare = (bytes: Buffer) => linesOf(bytes).map((line) => line.replace(/\r?\n$|\r$/, ''));
  const older = before && hunks.length > 0 ? linesOf(before.bytes) : [];
  const since = after && hunks.length > 0 ? hunksBetween(bare(after.bytes), bare(now)) : [];
  return hunks.map((hunk) => {
    const { start, end, newStart, lines } = hunk;
    const line = lineAfter(since, newStart);
    return {
      ref: { path: file.path, before: file.before, after: file.after, hunk },
      line,
      end: lines.length > 0 ? lineAfter(since, newStart + lines.length - 1) + 1 : line,
      added: lines.length,
      removed: older.slice(start, end),
    };
  });
}

/** What awaits review once an undo has been redone, in all files but those that Redo left alone. */
export async function afterRedo(
  store: ObjectStore,
  pending: TurnFile[],
  undo: Undo,
  left: Set<string>,
): Promise<TurnFile[]> {
  const index = <T extends Change>(files: T[]) => new Map(files.map((file) => [file.path, file]));
  const [now, became, steps] = [index(pending), index(undo.pending[1]), index(undo.steps)];
  const again = undo.pending[0].filter(({ path }) => !left.has(path));
  const isUntouched = ({ path }: Change) => sameEntry(now.get(path), became.get(path));
  const untouched = again.filter(isUntouched);
  // Where a later turn or a Keep has come between, the redone change joins what awaits review now.
  const others = again.flatMap((file) =>
    isUntouched(file) || !steps.has(file.path) ? [] : { ...file, ...reversed(steps.get(file.path)!) },
  );
  const contents = await store.read(sidesOf(others));
  const counted = others.map((file) => ({ ...file, ...countLines(contents(file.before), contents(file.after)) }));
  return absorb(
    store,
    replacing(
      pending,
      untouched.map(({ path }) => path),
      untouched,
    ),
    counted,
  );
}
