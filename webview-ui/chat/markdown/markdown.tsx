import './markdown.css';
import type { MarkedToken, Token, Tokens } from 'marked';
import { h, type ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { BlockParser } from './blocks';
import { CodeBlock } from './code-block';
import { Link } from './link';
import { isPath, isWebAddress, pathsIn } from './targets';

const ENTITY = /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});/gi;
const INLINE_IMAGE = /^data:image\/(?:png|jpeg|gif|webp);base64,/;

/** Only the matched entity reaches the parser, never the text around it. */
const decoded = (text: string): string =>
  text.replace(ENTITY, (entity) => new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent ?? '');

function withPathLinks(text: string): ComponentChildren {
  const paths = pathsIn(text);
  if (!paths.length) return text;
  let done = 0;
  const parts = paths.flatMap(({ at, path }) => {
    const before = text.slice(done, at);
    done = at + path.length;
    return [before, <Link target={path}>{path}</Link>];
  });
  return [...parts, text.slice(done)];
}

function targetOf(href: string): string {
  if (isWebAddress(href) || href.startsWith('file:')) return href;
  try {
    return decodeURI(href);
  } catch {
    return href;
  }
}

const cell = (Tag: 'th' | 'td', { align, tokens }: Tokens.TableCell) => (
  <Tag class={align ? `align-${align}` : undefined}>{nodes(tokens)}</Tag>
);

const nodes = (tokens: Token[], inLink = false): ComponentChildren =>
  tokens.map((token) => node(token as MarkedToken, inLink));

function node(token: MarkedToken, inLink: boolean): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null;
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>;
    case 'heading':
      // A reply's headings come under the page's own, and may start at any depth.
      return h(`h${token.depth}`, { 'aria-level': 2 }, nodes(token.tokens));
    case 'code':
      return <CodeBlock code={token.text} info={token.lang} />;
    case 'blockquote':
      return <blockquote>{nodes(token.tokens)}</blockquote>;
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{nodes(token.items)}</ol> : <ul>{nodes(token.items)}</ul>;
    case 'list_item':
      return <li class={token.task ? 'task' : undefined}>{nodes(token.tokens)}</li>;
    case 'checkbox':
      return <input type="checkbox" checked={token.checked} disabled aria-label={token.checked ? 'Done' : 'To do'} />;
    case 'table':
      return (
        <table tabIndex={0}>
          <thead>
            <tr>{token.header.map((one) => cell(one.text ? 'th' : 'td', one))}</tr>
          </thead>
          <tbody>
            {token.rows.map((row) => (
              <tr>{row.map((one) => cell('td', one))}</tr>
            ))}
          </tbody>
        </table>
      );
    case 'hr':
      return <hr />;
    case 'def':
      // Shown, because the link that uses it may be in another part of the message.
      return (
        <p class="muted">
          [{token.tag}]: <Link target={targetOf(token.href)}>{token.href}</Link>
        </p>
      );
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, nodes(token.tokens, inLink));
    case 'codespan': {
      const code = <code>{token.text}</code>;
      return !inLink && isPath(token.text) ? <Link target={token.text}>{code}</Link> : code;
    }
    case 'link':
      if (token.autolink) return <Link target={token.href}>{token.text}</Link>;
      return <Link target={targetOf(decoded(token.href))}>{token.text ? nodes(token.tokens, true) : token.href}</Link>;
    case 'image': {
      if (INLINE_IMAGE.test(token.href)) return <img src={token.href} alt={token.text} />;
      const name = token.text || 'Image';
      return inLink ? name : <Link target={targetOf(token.href)}>{name}</Link>;
    }
    case 'br':
    case 'html':
      return <br />;
    case 'escape':
      return token.text;
    case 'text':
      if (token.tokens) return nodes(token.tokens, inLink);
      return inLink ? decoded(token.text) : withPathLinks(decoded(token.text));
  }
}

function Block({ token }: { token: Token }) {
  return useMemo(() => <>{node(token as MarkedToken, false)}</>, [token]);
}

/** Markdown, built from tokens and never from HTML. */
export function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  const parser = useMemo(() => new BlockParser(), []);
  const tokens = useMemo(() => parser.parse(text, streaming), [text, streaming]);
  return <div class="markdown">{tokens.map((token) => token.type !== 'space' && <Block token={token} />)}</div>;
}
