import { compile } from 'html-to-text';

const MAX_CHARACTERS = 2_000_000;

const convert = compile({
  wordwrap: false,
  limits: { maxDepth: 200 },
  selectors: [
    ...['img', 'svg', 'noscript', 'template'].map((selector) => ({ selector, format: 'skip' })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
    { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
  ],
});

/** The words of a page, with the addresses of its links. */
export function htmlToText(html: string): string {
  const note = html.length > MAX_CHARACTERS ? '\n[Truncated: the page is longer.]' : '';
  return convert(html.slice(0, MAX_CHARACTERS)).trim() + note;
}
