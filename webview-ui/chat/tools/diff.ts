import { diffArrays } from 'diff';

/** Unchanged lines shown on each side of a change, as in a unified diff. */
const CONTEXT_LINES = 3;
/** The work grows with the square of this. A larger change is shown as all removed, then all added. */
const MAX_EDITS = 1500;

export interface DiffLine {
  kind: 'same' | 'added' | 'removed';
  text: string;
  /** In the old text for a removed line, and otherwise in the new. */
  number: number;
  /** The stretch that differs from the line that it replaces, or that replaces it. */
  changed?: [from: number, to: number];
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

function markChange(removed: DiffLine, added: DiffLine): void {
  const [a, b] = [[...removed.text], [...added.text]];
  const shortest = Math.min(a.length, b.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const before = a.slice(0, head).join('');
  const after = a.slice(a.length - tail).join('');
  if (!(before + after).trim()) return;
  for (const line of [removed, added]) line.changed = [before.length, line.text.length - after.length];
}

/** Compares by line. Line endings and a byte-order mark are no change, since the file keeps its own. */
export function diffLines(oldText: string, newText: string, firstLine = 1): DiffLine[] {
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  let oldNumber = firstLine;
  let newNumber = firstLine;
  let previous: DiffLine[] = [];
  return changes.flatMap(({ value, added, removed }) => {
    const kind = added ? 'added' : removed ? 'removed' : 'same';
    const lines = value.map((text, at): DiffLine => ({ kind, text, number: (removed ? oldNumber : newNumber) + at }));
    if (!added) oldNumber += value.length;
    if (!removed) newNumber += value.length;
    if (added && previous[0]?.kind === 'removed' && previous.length === lines.length) {
      lines.forEach((line, at) => markChange(previous[at]!, line));
    }
    return (previous = lines);
  });
}

/** The changes with their context, and lines that hold `sought`. A number stands for that many lines left out. */
export function withContext(lines: DiffLine[], sought?: string): (DiffLine | number)[] {
  const needle = sought?.toLowerCase();
  const matters = lines.map(({ kind, text }) => kind !== 'same' || (needle && text.toLowerCase().includes(needle)));
  const shown: (DiffLine | number)[] = [];
  let skipped = 0;
  lines.forEach((line, at) => {
    if (!matters.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(Boolean)) return void skipped++;
    if (skipped && shown.length) shown.push(skipped);
    skipped = 0;
    shown.push(line);
  });
  return shown;
}
