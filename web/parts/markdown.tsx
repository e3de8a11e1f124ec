// Markdown goes from the parser's tokens straight to elements, so no text is ever read as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';

/** Past this it is shown as plain text, because some Markdown takes quadratic time to parse. */
const MAX_LENGTH = 50_000;
const NAMED: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };

function decodeEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,5})|(amp|lt|gt|quot|apos|nbsp));/g, (whole, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(code)) : (NAMED[name ?? ''] ?? whole),
  );
}

function link(href: string, content: ComponentChildren): ComponentChildren {
  if (!/^https?:\/\//i.test(href)) return content;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {content}
    </a>
  );
}

function list({ ordered, start, items }: Tokens.List): JSX.Element {
  const rows = items.map(({ task, checked, tokens }) => (
    <li>
      {task && (checked ? '☑ ' : '☐ ')}
      {elementsOf(tokens)}
    </li>
  ));
  return ordered ? <ol start={start || 1}>{rows}</ol> : <ul>{rows}</ul>;
}

function table({ header, rows }: Tokens.Table): JSX.Element {
  const row = (cells: Tokens.TableCell[], Cell: 'th' | 'td'): JSX.Element => (
    <tr>
      {cells.map(({ tokens, align }) => (
        <Cell style={{ textAlign: align }}>{elementsOf(tokens)}</Cell>
      ))}
    </tr>
  );
  return (
    <table>
      <thead>{row(header, 'th')}</thead>
      <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
    </table>
  );
}

function elementOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p>{elementsOf(token.tokens)}</p>;
    case 'heading':
      return token.depth <= 2 ? <h3>{elementsOf(token.tokens)}</h3> : <h4>{elementsOf(token.tokens)}</h4>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return <token.type>{elementsOf(token.tokens)}</token.type>;
    case 'br':
    case 'hr':
      return <token.type />;
    case 'list':
      return list(token);
    case 'table':
      return table(token);
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'link':
      return link(token.href, elementsOf(token.tokens));
    // Fetching an image would send its address, and whatever a model had put there, to a stranger.
    case 'image':
      return link(token.href, `[image: ${token.text || token.href}]`);
    case 'text':
      return token.tokens ? elementsOf(token.tokens) : decodeEntities(token.text);
    case 'escape':
      return token.text;
    case 'html':
      return token.block ? <pre>{token.raw.trim()}</pre> : token.raw;
    default:
      return null;
  }
}

function elementsOf(tokens: Token[]): ComponentChildren[] {
  return tokens.map((token) => elementOf(token as MarkedToken));
}

function contentOf(text: string): ComponentChildren {
  const plain = <p class="verbatim">{text}</p>;
  try {
    return text.length > MAX_LENGTH ? plain : elementsOf(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Thousands of nested quotes or lists overflow the parser's stack.
    return plain;
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return <div class="prose">{useMemo(() => contentOf(text), [text])}</div>;
}
