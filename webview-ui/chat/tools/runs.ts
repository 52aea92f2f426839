import type { Run } from '../markdown/highlight';

export function runsByLine(runs: Run[]): Run[][] {
  let line: Run[] = [];
  const lines = [line];
  for (const { text, colour } of runs) {
    text.split('\n').forEach((piece, at) => {
      if (at) lines.push((line = []));
      if (piece) line.push({ text: piece, colour });
    });
  }
  return lines;
}

/** As `slice` on the text that the runs spell. */
export function sliceRuns(runs: Run[], from: number, to = Infinity): Run[] {
  let start = 0;
  return runs.flatMap(({ text, colour }) => {
    const piece = text.slice(Math.max(0, from - start), Math.max(0, to - start));
    start += text.length;
    return piece ? [{ text: piece, colour }] : [];
  });
}
