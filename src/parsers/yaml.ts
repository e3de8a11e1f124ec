import { Composer, Lexer, Parser, type CST, type Document, type LineCounter } from 'yaml';

/** Levels of maps and lists. */
export const MAX_NESTING = 64;
/** Past this, a file is not what it was taken for, and more errors say nothing new. */
export const MAX_SYNTAX_ERRORS = 20;

/**
 * The documents of a text, or the offset at which it is nested too deep. Parsing by hand, a token at a time,
 * stops runaway nesting before the composer recurses into it. Duplicate keys are left to the caller, because
 * the package takes quadratic time to find them.
 */
export function composeYaml(text: string, lines?: LineCounter): Document.Parsed[] | { tooDeepAt: number } {
  const parser = new Parser(lines?.addNewLine);
  const tokens: CST.Token[] = [];
  lines?.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_NESTING + 2) return { tooDeepAt: parser.offset - 1 };
    if (tokens.length > MAX_SYNTAX_ERRORS && tokens.at(-1)?.type === 'error') break;
  }
  const composer = new Composer({ uniqueKeys: false, schema: 'core', resolveKnownTags: false });
  return withoutStackTraces(() => [...composer.compose([...tokens, ...parser.end()], true, text.length)]);
}

/** Each stray character may become an `Error`, whose stack trace costs far more than the parsing. */
function withoutStackTraces<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
