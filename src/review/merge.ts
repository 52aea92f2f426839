import { applyHunks, hunksBetween, type Hunk } from '../core/line-diff';
import { isText, sameBytes, type Content } from './content';
import { bytesOf, linesOf } from './lines';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const LINE_END = /\r\n$|[\r\n]$/;

/** Where both sides changed the same lines: one side wins, or both stay between conflict markers with this label. */
export type OnOverlap = 'current' | 'target' | { label: string };

export interface Merged {
  content?: Content;
  /** `marked`: between conflict markers. `left`: it cannot be merged by lines, so it is as it was. */
  conflict?: 'marked' | 'left';
}

/** Makes the change from `from` to `to` in `current`, and keeps whatever else has happened to it. */
export function merge(
  current: Content | undefined,
  from: Content | undefined,
  to: Content | undefined,
  onOverlap: OnOverlap,
): Merged {
  const mode = (current?.mode === from?.mode ? to : current)?.mode ?? 0;
  if (sameBytes(current, from)) return { content: to && (sameKind(from, to) ? { bytes: to.bytes, mode } : to) };
  if (sameBytes(current, to)) return { content: current };
  if (current && sameBytes(from, to)) return { content: sameKind(current, to) ? { ...current, mode } : current };
  if (!isText(current) || !isText(from) || !isText(to)) {
    return { content: onOverlap === 'target' ? to : current, conflict: 'left' };
  }
  const lines = linesOf(current.bytes);
  const [older, newer] = spelledLike(lines, linesOf(from.bytes), linesOf(to.bytes));
  const merged = mergeLines(lines, older, newer, onOverlap);
  return { content: { bytes: bytesOf(merged.lines), mode }, conflict: merged.overlaps ? 'marked' : undefined };
}

const sameKind = (a?: Content, b?: Content): boolean =>
  a !== undefined && b !== undefined && a.mode >> 12 === b.mode >> 12;

const endingOf = (line = ''): string => LINE_END.exec(line.slice(-2))?.[0] ?? '';

const endingsOf = (lines: string[]): string[] => [...new Set(lines.map(endingOf))].filter(Boolean);

/** An editor gives all lines of a file one ending. That is no edit to any line, so the change is respelled to match. */
function spelledLike(current: string[], from: string[], to: string[]): [from: string[], to: string[]] {
  const [ending, ...others] = endingsOf(current);
  if (!ending || others.length > 0 || endingsOf(from).every((had) => had === ending)) return [from, to];
  const respell = (lines: string[]) => lines.map((line) => line.replace(LINE_END, ending));
  return [respell(from), respell(to)];
}

interface Cluster {
  start: number;
  end: number;
  ours: Hunk[];
  theirs: Hunk[];
}

/** Unlike git's merge, this lets edits of neighbouring lines pass: people often add a line right below an agent's. */
function clustersOf(ours: Hunk[], theirs: Hunk[]): Cluster[] {
  const clusters: Cluster[] = [];
  const own = new Set(ours);
  let last: Hunk | undefined;
  for (const hunk of [...ours, ...theirs].sort((a, b) => a.start - b.start || a.end - b.end)) {
    let cluster = clusters.at(-1);
    const bothInsertHere = last?.start === hunk.end;
    const wouldJoinLines = last?.end === hunk.start && last.lines.length > 0 && !endingOf(last.lines.at(-1));
    if (!cluster || !(hunk.start < cluster.end || bothInsertHere || wouldJoinLines)) {
      clusters.push((cluster = { start: hunk.start, end: hunk.end, ours: [], theirs: [] }));
    }
    cluster.end = Math.max(cluster.end, hunk.end);
    (own.has(hunk) ? cluster.ours : cluster.theirs).push(hunk);
    last = hunk;
  }
  return clusters;
}

function mergeLines(current: string[], from: string[], to: string[], onOverlap: OnOverlap) {
  let overlaps = false;
  const clusters = clustersOf(hunksBetween(from, current), hunksBetween(from, to));
  const hunks = clusters.map(({ start, end, ours, theirs }): Hunk => {
    const [mine, wanted] = [applyHunks(from, ours, start, end), applyHunks(from, theirs, start, end)];
    const hunk = (lines: string[]) => ({ start, end, newStart: start, lines });
    if (ours.length === 0) return hunk(wanted);
    if (theirs.length === 0 || mine.join('') === wanted.join('')) return hunk(mine);
    overlaps = true;
    if (typeof onOverlap === 'string') return hunk(onOverlap === 'current' ? mine : wanted);
    return hunk(marked(mine.join(''), wanted.join(''), onOverlap.label, endingOf(current[0]) || '\n'));
  });
  return { lines: applyHunks(from, hunks), overlaps };
}

function marked(mine: string, wanted: string, label: string, ending: string): string[] {
  const side = (text: string) => text.replace(BYTE_ORDER_MARK, '') + (!text || endingOf(text) ? '' : ending);
  const mark = BYTE_ORDER_MARK.exec(mine)?.[0] ?? '';
  return [`${mark}<<<<<<< Yours${ending}`, side(mine), `=======${ending}`, side(wanted), `>>>>>>> ${label}${ending}`];
}
