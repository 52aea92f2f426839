import { getDefaults, Lexer, Tokenizer, type Token, type TokensList } from 'marked';

/** Quotes, lists and emphasis inside one another. Text nested deeper than any author would is shown as it came. */
const MAX_NESTING = 40;

/** HTML is text here, so Markdown inside it is formatted as usual. Only `<br>`, which tables need, means anything. */
class TextTokenizer extends Tokenizer {
  override html() {
    return undefined;
  }

  override tag(source: string) {
    return /^<br ?\/?>/i.test(source) ? super.tag(source) : undefined;
  }
}

class ShallowLexer extends Lexer {
  private depth = 0;

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean) {
    return this.deeper(() => super.blockTokens(source, tokens, clipped) as TokensList);
  }

  override inlineTokens(source: string, tokens?: Token[]) {
    return this.deeper(() => super.inlineTokens(source, tokens));
  }

  private deeper<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) throw new RangeError('The text is nested too deeply.');
    const tokens = read();
    this.depth--;
    return tokens;
  }
}

export function lex(text: string): Token[] {
  try {
    return new ShallowLexer({ ...getDefaults(), breaks: true, tokenizer: new TextTokenizer() }).lex(text);
  } catch {
    return [{ type: 'paragraph', raw: text, text, tokens: [{ type: 'text', raw: text, text }] }];
  }
}

/** Closes the code span, bold text or link that a stream has stopped in, so that its marks never show. */
function closeOpenMarks(text: string): string {
  const line = text.slice(text.lastIndexOf('\n') + 1);
  const outsideCode = line.replace(/`[^`]*`/g, 'c');
  if (outsideCode.includes('`')) return line.endsWith('`') ? text.slice(0, -1) : `${text}\``;
  const openLink = /\[([^[\]]*)\]\([^()\s]*$/.exec(line);
  if (openLink) return text.slice(0, -openLink[0].length) + openLink[1];
  if (outsideCode.split('**').length % 2) return text;
  const bare = text.replace(/[* ]{1,3}$/, '');
  return /\*\* ?$/.test(line) ? bare : `${bare}**`;
}

/** Parses Markdown that grows at its end. Blocks that nothing can change any more keep their tokens. */
export class BlockParser {
  private settledText = '';
  private settled: Token[] = [];

  parse(source: string, streaming = false): Token[] {
    const text = source.replace(/\r\n?/g, '\n');
    // A link definition changes blocks on both sides of it.
    const mayDefineLinks = text.includes(']:');
    if (mayDefineLinks || !text.startsWith(this.settledText)) {
      this.settledText = '';
      this.settled = [];
    }
    let open = lex(text.slice(this.settledText.length));
    if (!mayDefineLinks) open = this.settle(text, open);
    if (streaming && open.at(-1)?.type !== 'code') {
      const tail = text.slice(this.settledText.length);
      const closed = closeOpenMarks(tail);
      if (closed !== tail && !/```|~~~/.test(tail)) open = lex(closed);
    }
    return [...this.settled, ...open];
  }

  /** A block is final once a blank line and the whole first line of another block follow it. Returns the others. */
  private settle(text: string, tokens: Token[]): Token[] {
    let count = 0;
    let at = this.settledText.length;
    let end = at;
    for (const [position, { raw, type }] of tokens.entries()) {
      if (type !== 'space' && text.endsWith('\n\n', at) && text.includes('\n', at)) [count, end] = [position, at];
      if (!text.startsWith(raw, at)) break;
      at += raw.length;
    }
    this.settled.push(...tokens.slice(0, count));
    this.settledText = text.slice(0, end);
    return tokens.slice(count);
  }
}
