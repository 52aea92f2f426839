/** How a command began says what ran, and how it ended says what went wrong, so an excerpt keeps both. */
const HEAD_CHARS = 16_000;
const TAIL_CHARS = 48_000;
const CUT_MARK = /^\n… (\d+) characters cut …\n/;

/** Appends to a tool's output, keeping only the two ends of a long one. */
export function appendExcerpt(excerpt: string, more: string): string {
  const text = excerpt + more;
  if (text.length <= HEAD_CHARS + TAIL_CHARS) return text;
  const [mark = '', cutBefore = 0] = CUT_MARK.exec(excerpt.slice(HEAD_CHARS)) ?? [];
  const cut = Number(cutBefore) + text.length - mark.length - HEAD_CHARS - TAIL_CHARS;
  // A slice would keep all of a 20 MB string alive; joining copies the ends out of it.
  return [text.slice(0, HEAD_CHARS), `\n… ${cut} characters cut …\n`, text.slice(-TAIL_CHARS)].join('');
}

export const excerptOf = (text: string): string => appendExcerpt('', text);

/** Deeper than any tool's schema. Writing JSON recurses, and its indentation grows with the square of the depth. */
const MAX_JSON_DEPTH = 40;

/** A value as indented JSON, with "…" for what is nested too deeply. */
export function indentedJson(value: unknown): string {
  const depths = new Map<unknown, number>();
  function shallow(this: unknown, _key: string, inner: unknown): unknown {
    if (typeof inner !== 'object' || !inner) return inner;
    const depth = (depths.get(this) ?? 0) + 1;
    depths.set(inner, depth);
    return depth > MAX_JSON_DEPTH ? '…' : inner;
  }
  return JSON.stringify(value, shallow, 2);
}

/** The start of a text on one line of at most `max` characters, for a title or a row. */
export function oneLine(text: string, max: number): string {
  const line = [
    ...text
      .trimStart()
      .slice(0, max * 8)
      .replace(/\s+/g, ' ')
      .trimEnd(),
  ];
  return line.length > max
    ? `${line
        .slice(0, max - 1)
        .join('')
        .trimEnd()}…`
    : line.join('');
}
