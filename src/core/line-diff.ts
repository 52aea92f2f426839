import { diffArrays } from 'diff';

/** Diffing costs the square of this many changed lines. Past it, all from the first to the last is one hunk. */
const MAX_EDIT_LINES = 1500;

/** The old lines from `start` up to `end` become `lines`, which begin at `newStart` of the new text. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  lines: string[];
}

export function hunksBetween(older: string[], newer: string[]): Hunk[] {
  const shorter = Math.min(older.length, newer.length);
  let [head, tail] = [0, 0];
  while (head < shorter && older[head] === newer[head]) head++;
  while (tail < shorter - head && older.at(-1 - tail) === newer.at(-1 - tail)) tail++;
  const [gone, come] = [older.slice(head, older.length - tail), newer.slice(head, newer.length - tail)];
  const parts = diffArrays(gone, come, { maxEditLength: MAX_EDIT_LINES });
  if (!parts) return [{ start: head, end: head + gone.length, newStart: head, lines: come }];

  const hunks: Hunk[] = [];
  let [start, newStart] = [head, head];
  let open: Hunk | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) hunks.push((open = { start, end: start, newStart, lines: [] }));
    if (!added) start += value.length;
    if (!removed) newStart += value.length;
    if (open) open.end = start;
    if (open && added) open.lines = open.lines.concat(value);
  }
  return hunks;
}

/** The old lines from `start` up to `end`, with these hunks applied. */
export function applyHunks(older: string[], hunks: Hunk[], start = 0, end = older.length): string[] {
  const kept = (index: number) => older.slice(hunks[index - 1]?.end ?? start, hunks[index]?.start ?? end);
  return [...hunks.flatMap((hunk, index) => kept(index).concat(hunk.lines)), ...kept(hunks.length)];
}

/** Where an old line is in the new text. One that was replaced is where its replacement starts. */
export function lineAfter(hunks: Hunk[], line: number): number {
  const last = hunks.findLast(({ start }) => start <= line);
  if (!last) return line;
  return line < last.end ? last.newStart : last.newStart + last.lines.length + line - last.end;
}
