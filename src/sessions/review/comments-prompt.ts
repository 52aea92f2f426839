import { pathInPrompt } from './prompt-text';

/** The agent can read the rest in the file. */
const QUOTED_LINES = 12;
const QUOTED_CHARS = 1500;

export interface ReviewComment {
  path: string;
  /** From 0. */
  line: number;
  lastLine: number;
  /** Those lines as they were when it was written, by which they can be found after they have moved. */
  quote: string;
  text: string;
}

export function commentsPrompt(comments: ReviewComment[]): string {
  const ordered = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const parts = ordered.map(({ path, line, lastLine, quote, text }) => {
    const quoted = quote
      .slice(0, QUOTED_CHARS)
      .split(/\r\n?|\n/, QUOTED_LINES)
      .map((each) => `> ${each}`);
    return [
      `${pathInPrompt(path)}:${line + 1}${lastLine > line ? `-${lastLine + 1}` : ''}`,
      ...quoted,
      '',
      text.trim(),
    ].join('\n');
  });
  return ['I have reviewed your changes. Please address these comments.', ...parts].join('\n\n');
}
