// An export is opened in previews and pasted into issues, where what an agent wrote must not load or run anything.
import { Lexer, walkTokens, type Token } from 'marked';
import { fenced } from '../../core/fenced';

/** Each is looked for in the whole of its block. More than this is a web page, which reads better as code anyway. */
const MAX_DEFUSED_PARTS = 500;
const SAFE_LINK = /^(https?:|file:|[^:]*$)/i;

/** Text on one line, with nothing in it that Markdown would read. */
export const literal = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&|~#]/g, '\\$&');

function activeParts(tokens: Token[]): Set<string> {
  const parts = new Set<string>();
  void walkTokens(tokens, (token) => {
    const isLink = token.type === 'link' || token.type === 'def';
    // Another message may define what this one refers to.
    const isImage = token.type === 'image' || (token.type === 'text' && !token.tokens && token.raw.includes('!['));
    if (token.type === 'html' || isImage || (isLink && !SAFE_LINK.test(token.href as string))) parts.add(token.raw);
  });
  return parts;
}

function defused(block: Token): string {
  if (block.type === 'code' && block.codeBlockStyle !== 'indented') {
    // Written anew, since a reply that was stopped may have left its fence open.
    return `${fenced(block.text as string, /^[\w+#.-]*/.exec((block.lang as string | undefined) ?? '')![0])}${/\n*$/.exec(block.raw.slice(-2))![0]}`;
  }
  let text = block.raw;
  const parts = activeParts([block]);
  if (parts.size > MAX_DEFUSED_PARTS) throw new RangeError('The block has too much HTML.');
  for (const part of parts) text = text.replaceAll(part, () => part.replace(/[<[]/g, '\\$&'));
  return text;
}

/** Markdown as it was written, but with its HTML, images and links to other schemes as plain text. */
export function inert(markdown: string): string {
  try {
    const text = Lexer.lex(markdown).map(defused).join('').replace(/^\n+/, '').trimEnd();
    if (!activeParts(Lexer.lex(text)).size) return text;
  } catch (error) {
    // Also what the lexer throws for text that is nested too deeply.
    if (!(error instanceof RangeError)) throw error;
  }
  return fenced(markdown, 'markdown');
}
