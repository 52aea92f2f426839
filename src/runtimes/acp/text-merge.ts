import { diffArrays } from 'diff';
import { applyHunks, hunksBetween, type Hunk } from '../../core/line-diff';
import { withLf } from './loose';

/** Comparing longer texts line by line could stall the editor; they are asked about instead. */
const MAX_MERGE_LINES = 20_000;
const DIFF_TIMEOUT_MS = 500;

const linesOf = (text: string) => text.split(/(?<=\n)/);

const endedLike = (old: string | undefined, line: string): string | undefined =>
  old?.endsWith('\n') ? line.replace('\n', old.endsWith('\r\n') ? '\r\n' : '\n') : undefined;

/** `text` with the line endings of `original`. In a file that mixes them, each line keeps that of the one it stands for. */
export function withEndingsOf(original: string, text: string): string {
  const [lines, wanted] = [linesOf(original), linesOf(withLf(text))];
  const breaks = lines.filter((line) => line.endsWith('\n')).length;
  const crlfs = lines.filter((line) => line.endsWith('\r\n')).length;
  if (!breaks) return text;
  const usual = (line: string) => (crlfs * 2 > breaks ? line.replace('\n', '\r\n') : line);
  const changes = crlfs && crlfs < breaks && diffArrays(lines.map(withLf), wanted, { timeout: DIFF_TIMEOUT_MS });
  if (!changes) return wanted.map(usual).join('');
  let at = 0;
  let replaced: string[] = [];
  return changes
    .flatMap(({ added, removed, value }) => {
      if (added) return value.map((line, index) => endedLike(replaced[index], line) ?? usual(line));
      const kept = lines.slice(at, (at += value.length));
      replaced = removed ? kept : [];
      return removed ? [] : kept;
    })
    .join('');
}

const isSameEdit = ({ start, end, lines }: Hunk, other?: Hunk): boolean =>
  start === other?.start && end === other.end && lines.join('') === other.lines.join('');

/** Both sets of changes to `base`, or nothing if they touch the same or adjacent lines. */
export function merge(base: string, mine: string, theirs: string): string | undefined {
  const [before, ours, other] = [withLf(base), withLf(mine), withLf(theirs)];
  if (ours === before || ours === other) return theirs;
  const [a, o, b] = [linesOf(ours), linesOf(before), linesOf(other)];
  if (Math.max(a.length, b.length) > MAX_MERGE_LINES) return undefined;
  const both = [...hunksBetween(o, a), ...hunksBetween(o, b)].sort((one, next) => one.start - next.start);
  const hunks = both.filter((hunk, at) => !isSameEdit(hunk, both[at - 1]));
  const touch = hunks.some(({ start }, at) => at > 0 && start <= hunks[at - 1]!.end);
  return touch ? undefined : applyHunks(o, hunks).join('');
}
