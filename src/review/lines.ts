import { hunksBetween } from '../core/line-diff';
import { isText, type Content, type LineCounts } from './content';

/** Lines with their endings, one character for each byte, so that joining them gives the same bytes in any encoding. */
export const linesOf = (bytes: Buffer): string[] =>
  bytes.toString('latin1').match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

export const bytesOf = (lines: string[]): Buffer => Buffer.from(lines.join(''), 'latin1');

export function countLines(before?: Content, after?: Content): LineCounts {
  const counts = { added: 0, removed: 0 };
  if ([before, after].some((side) => side && !isText(side))) return counts;
  for (const hunk of hunksBetween(before ? linesOf(before.bytes) : [], after ? linesOf(after.bytes) : [])) {
    counts.added += hunk.lines.length;
    counts.removed += hunk.end - hunk.start;
  }
  return counts;
}
